SELECT 'rule' AS kind, concat_ws('/', r.tableoid, r.oid) AS address, quote_ident(r.rulename) AS name,
       concat_ws('/', c.tableoid, c.oid) AS parent, rtrim(pg_get_ruledef(r.oid), ';') AS definition,
       CASE r.ev_enabled WHEN 'O' THEN 'ENABLE' WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END AS firing
FROM pg_rewrite r JOIN pg_class c ON c.oid = r.ev_class
WHERE r.oid >= 16384 AND r.rulename <> '_RETURN' AND c.relpersistence <> 't' AND c.oid NOT IN :unselected AND abs(hashoid(r.oid) % :batches) = :batch

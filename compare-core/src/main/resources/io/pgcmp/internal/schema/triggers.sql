-- Before 15 a partition's copy of a trigger is marked as internal.
SELECT 'trigger' AS kind, concat_ws('/', g.tableoid, g.oid) AS address, quote_ident(g.tgname) AS name,
       concat_ws('/', c.tableoid, c.oid) AS parent, g.tgattr::text AS columns, g.tableoid || '/' || original.oid AS origins,
       pg_get_triggerdef(g.oid) AS definition,
       CASE g.tgenabled WHEN 'O' THEN 'ENABLE' WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END AS firing
FROM pg_trigger g
JOIN pg_class c ON c.oid = g.tgrelid
LEFT JOIN pg_depend d ON d.classid = g.tableoid AND d.objid = g.oid AND d.refclassid = g.tableoid AND d.deptype = 'P'
LEFT JOIN pg_trigger original ON original.oid = d.refobjid
WHERE c.relpersistence <> 't' AND c.oid NOT IN :unselected
  AND (NOT g.tgisinternal OR original.oid IS NOT NULL
       AND NOT EXISTS (SELECT FROM pg_constraint WHERE oid = g.tgconstraint AND contype <> 't'))

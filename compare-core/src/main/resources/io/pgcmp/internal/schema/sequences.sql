SELECT 'sequence' AS kind, concat_ws('/', c.tableoid, c.oid) AS address, format('%I.%I', n.nspname, c.relname) AS name,
       n.nspname AS schema, t.tableoid || '/' || t.oid AS parent, t.tableoid || '/' || t.oid || '/' || a.attnum AS origins,
       -- A table's sequences change owner and, since 15, persistence with it.
       CASE WHEN t.oid IS NULL THEN c.relowner::regrole END AS owner,
       CASE WHEN c.relpersistence <> coalesce(t.relpersistence, 'p') AND (:common_version >= 15 OR t.oid IS NULL)
            THEN CASE c.relpersistence WHEN 'u' THEN 'UNLOGGED' ELSE 'LOGGED' END END AS persistence,
       s.seqtypid::regtype AS type, s.seqstart AS start, s.seqincrement AS increment, s.seqmin AS minimum,
       s.seqmax AS maximum, s.seqcache AS cache, CASE WHEN s.seqcycle THEN 'CYCLE' ELSE 'NO CYCLE' END AS cycle,
       quote_ident(n.nspname) || '.' || quote_ident(t.relname) || '.' || quote_ident(a.attname) AS "owned by"
FROM pg_sequence s
JOIN pg_class c ON c.oid = s.seqrelid
JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_depend d ON d.classid = c.tableoid AND d.objid = c.oid AND d.refclassid = c.tableoid AND d.deptype IN ('a', 'i')
LEFT JOIN pg_class t ON t.oid = d.refobjid
LEFT JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
WHERE c.relpersistence <> 't'

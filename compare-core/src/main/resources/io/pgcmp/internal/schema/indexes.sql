SELECT 'index' AS kind, concat_ws('/', c.tableoid, c.oid) AS address, format('%I.%I', n.nspname, c.relname) AS name,
       n.nspname AS schema,
       CASE WHEN k.oid IS NULL THEN concat_ws('/', t.tableoid, t.oid) ELSE concat_ws('/', k.tableoid, k.oid) END AS parent,
       CASE WHEN x.indexprs IS NULL AND x.indpred IS NULL THEN x.indkey::text
            ELSE (SELECT string_agg(refobjsubid::text, ' ') FROM pg_depend
                  WHERE classid = c.tableoid AND objid = c.oid AND refclassid = t.tableoid AND refobjid = t.oid) END AS columns,
       nullif(concat_ws(' ', k.tableoid || '/' || k.oid, c.tableoid || '/' || i.inhparent), '') AS origins,
       -- A dump leaves out what a failed CREATE INDEX CONCURRENTLY has left behind.
       NOT x.indisvalid AND c.relkind = 'i' AS optional,
       printed.on_table AS "table", CASE WHEN x.indisunique THEN 'UNIQUE' END AS uniqueness,
       -- From USING on, so without the index's name.
       substr(printed.whole, strpos(printed.whole, ' ' || printed.on_table || ' USING ') + length(printed.on_table) + 2) AS definition,
       CASE WHEN NOT x.indisvalid THEN 'INVALID' END AS validity,
       CASE WHEN NOT x.indisvalid AND c.relkind = 'I'
            THEN (SELECT string_agg(part.inhrelid::regclass::text, ', ' ORDER BY part.inhrelid::regclass::text COLLATE "C")
                  FROM pg_inherits part WHERE part.inhparent = t.oid AND part.inhrelid NOT IN (
                    SELECT indrelid FROM pg_index
                    WHERE indisvalid AND indexrelid = ANY (ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = c.oid))))
            END AS "partitions without it",
       CASE WHEN x.indisclustered THEN 'CLUSTER' END AS clustering, space.spcname AS tablespace,
       CASE WHEN x.indexprs IS NOT NULL
            THEN ARRAY(SELECT attnum || '=' || attstattarget FROM pg_attribute WHERE attrelid = c.oid AND attstattarget >= 0)
            END AS "statistics target of column"
FROM pg_index x
JOIN pg_class c ON c.oid = x.indexrelid
JOIN pg_class t ON t.oid = x.indrelid
JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_constraint k ON k.conindid = c.oid AND k.contype IN ('p', 'u', 'x')
LEFT JOIN pg_inherits i ON i.inhrelid = c.oid
LEFT JOIN pg_tablespace space ON space.oid = c.reltablespace
-- It is read for each row that the conditions below let through, and only once.
CROSS JOIN LATERAL (SELECT pg_get_indexdef(c.oid) AS whole, format('%I.%I', n.nspname, t.relname) AS on_table OFFSET 0) printed
WHERE c.oid >= 16384 AND t.relkind <> 't' AND c.relpersistence <> 't' AND t.oid NOT IN :unselected

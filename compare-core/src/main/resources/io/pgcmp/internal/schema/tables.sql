SELECT CASE c.relkind WHEN 'f' THEN 'foreign_table' ELSE 'table' END AS kind,
       concat_ws('/', c.tableoid, c.oid) AS address, format('%I.%I', n.nspname, c.relname) AS name, n.nspname AS schema,
       CASE WHEN c.relispartition THEN concat_ws('/', c.tableoid, i.first) END AS parent,
       c.relowner::regrole AS owner,
       CASE c.relpersistence WHEN 'u' THEN 'UNLOGGED' END AS persistence,
       CASE WHEN c.relkind = 'p' AND c.oid NOT IN :unselected THEN pg_get_partkeydef(c.oid) END AS "partition key",
       CASE WHEN c.relispartition THEN i.parents END AS "partition of",
       pg_get_expr(c.relpartbound, 0) AS "partition bound",
       CASE WHEN NOT c.relispartition THEN i.parents END AS inherits,
       nullif(c.reloftype, 0)::regtype AS "typed as",
       CASE c.relreplident WHEN 'n' THEN CASE WHEN c.relkind <> 'f' THEN 'NOTHING' END WHEN 'f' THEN 'FULL'
            -- By its columns, so that renaming the index is one difference. If it was dropped, a dump has the default.
            WHEN 'i' THEN (SELECT 'the index on ' || string_agg(pg_get_indexdef(x.indexrelid, k, false), ', ' ORDER BY k)
                           FROM pg_index x, generate_series(1, x.indnkeyatts) k
                           WHERE x.indrelid = c.oid AND x.indisreplident AND x.indrelid NOT IN :unselected) END AS "replica identity",
       CASE WHEN c.relrowsecurity THEN 'ENABLE' END AS "row security",
       CASE WHEN c.relforcerowsecurity THEN 'FORCE' END AS "row security for the owner",
       nullif(am.amname, 'heap') AS "access method", space.spcname AS tablespace,
       c.reloptions AS option, toast.reloptions AS "toast option",
       server.srvname AS server, f.ftoptions AS "foreign option"
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN (SELECT inhrelid, min(inhparent) AS first, string_agg(inhparent::regclass::text, ', ' ORDER BY inhseqno) AS parents
           FROM pg_inherits GROUP BY inhrelid) i ON i.inhrelid = c.oid
LEFT JOIN pg_class toast ON toast.oid = c.reltoastrelid
LEFT JOIN pg_am am ON am.oid = c.relam
LEFT JOIN pg_tablespace space ON space.oid = c.reltablespace
LEFT JOIN pg_foreign_table f ON f.ftrelid = c.oid
LEFT JOIN pg_foreign_server server ON server.oid = f.ftserver
WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'f') AND c.relpersistence <> 't'

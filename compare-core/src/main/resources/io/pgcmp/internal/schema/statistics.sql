SELECT 'statistics_object' AS kind, 'STATISTICS' AS keyword, concat_ws('/', s.tableoid, s.oid) AS address,
       format('%I.%I', n.nspname, s.stxname) AS name, n.nspname AS schema, concat_ws('/', c.tableoid, c.oid) AS parent,
       s.stxkeys::text AS columns, s.stxowner::regrole AS owner,
       CASE WHEN s.stxstattarget >= 0 THEN s.stxstattarget END AS "statistics target", -- since 13
       pg_get_statisticsobjdef(s.oid) AS definition
FROM pg_statistic_ext s JOIN pg_namespace n ON n.oid = s.stxnamespace JOIN pg_class c ON c.oid = s.stxrelid
WHERE c.relpersistence <> 't'

-- Those of the whole database only warn: a dump of the schema has none, and a write freeze often uses one.
SELECT 'setting' AS kind,
       CASE s.setrole WHEN 0 THEN concat_ws('/', d.tableoid, d.oid) ELSE concat_ws('/', 'pg_authid'::regclass::oid, s.setrole) END AS parent,
       concat(CASE WHEN s.setrole <> 0 AND s.setdatabase <> 0 THEN 'IN DATABASE ' END, 'SET ', split_part(setting, '=', 1)) AS qualifier,
       s.setrole = 0 AS optional, ARRAY[setting] AS "value of"
FROM pg_db_role_setting s, unnest(s.setconfig) setting, pg_database d
WHERE d.datname = current_database() AND s.setdatabase IN (0, d.oid)

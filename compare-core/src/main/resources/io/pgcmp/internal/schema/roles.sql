-- The bootstrap superuser is each cluster's own, whatever its name.
SELECT 'role' AS kind, concat_ws('/', 'pg_authid'::regclass::oid, oid) AS address, quote_ident(rolname) AS name,
       oid < 16384 AS "built in",
       CASE WHEN rolsuper THEN '' ELSE 'NO' END || 'SUPERUSER' AS superuser,
       CASE WHEN rolinherit THEN '' ELSE 'NO' END || 'INHERIT' AS inherit,
       CASE WHEN rolcreaterole THEN '' ELSE 'NO' END || 'CREATEROLE' AS createrole,
       CASE WHEN rolcreatedb THEN '' ELSE 'NO' END || 'CREATEDB' AS createdb,
       CASE WHEN rolcanlogin THEN '' ELSE 'NO' END || 'LOGIN' AS login,
       CASE WHEN rolreplication THEN '' ELSE 'NO' END || 'REPLICATION' AS replication,
       CASE WHEN rolbypassrls THEN '' ELSE 'NO' END || 'BYPASSRLS' AS bypassrls,
       'CONNECTION LIMIT ' || rolconnlimit AS "connection limit",
       'VALID UNTIL ' || quote_literal(coalesce(rolvaliduntil, 'infinity')) AS expiry
FROM pg_roles

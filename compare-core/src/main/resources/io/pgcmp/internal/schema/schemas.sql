SELECT 'schema' AS kind, concat_ws('/', n.tableoid, n.oid) AS address, quote_ident(n.nspname) AS name,
       n.nspname AS schema, format('CREATE SCHEMA %I AUTHORIZATION %s', n.nspname, n.nspowner::regrole) AS creation,
       -- initdb gives public to the bootstrap superuser before 15, and to pg_database_owner since.
       CASE WHEN n.nspname = 'public' AND n.nspowner = 10 AND :common_version < 15 THEN 'pg_database_owner'
            ELSE n.nspowner::regrole::text END AS owner
FROM pg_namespace n
WHERE n.nspname !~ '^pg_'

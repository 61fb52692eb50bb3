SELECT 'extension' AS kind, concat_ws('/', e.tableoid, e.oid) AS address, quote_ident(e.extname) AS name,
       CASE WHEN n.nspname <> 'pg_catalog' THEN n.nspname END AS schema,
       format('CREATE EXTENSION %I SCHEMA %I', e.extname, n.nspname) AS creation,
       e.extversion AS version, quote_ident(n.nspname) AS "in schema"
FROM pg_extension e JOIN pg_namespace n ON n.oid = e.extnamespace

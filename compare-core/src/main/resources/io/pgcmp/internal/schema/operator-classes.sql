SELECT 'operator_class' AS kind, concat_ws('/', c.tableoid, c.oid) AS address,
       format('%I.%I USING %I', n.nspname, c.opcname, am.amname) AS name, n.nspname AS schema, c.opcowner::regrole AS owner,
       c.opcintype::regtype AS type, c.opcdefault::text AS "is default", nullif(c.opckeytype, 0)::regtype AS storage,
       format('%s.%I', f.opfnamespace::regnamespace, f.opfname) AS family
FROM pg_opclass c JOIN pg_namespace n ON n.oid = c.opcnamespace JOIN pg_am am ON am.oid = c.opcmethod
JOIN pg_opfamily f ON f.oid = c.opcfamily
WHERE c.oid >= 16384

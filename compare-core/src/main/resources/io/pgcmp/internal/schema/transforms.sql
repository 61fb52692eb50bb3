SELECT 'transform' AS kind, concat_ws('/', t.tableoid, t.oid) AS address,
       format('FOR %s LANGUAGE %I', t.trftype::regtype, l.lanname) AS name, t.trffromsql AS "from SQL", t.trftosql AS "to SQL"
FROM pg_transform t JOIN pg_language l ON l.oid = t.trflang

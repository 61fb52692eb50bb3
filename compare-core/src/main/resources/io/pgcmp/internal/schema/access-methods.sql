SELECT 'access_method' AS kind, concat_ws('/', tableoid, oid) AS address, quote_ident(amname) AS name,
       CASE amtype WHEN 'i' THEN 'INDEX' ELSE 'TABLE' END AS type, amhandler AS handler
FROM pg_am WHERE oid >= 16384

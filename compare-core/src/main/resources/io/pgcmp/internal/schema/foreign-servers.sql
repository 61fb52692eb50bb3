SELECT 'foreign_server' AS kind, 'SERVER' AS keyword, concat_ws('/', s.tableoid, s.oid) AS address, quote_ident(s.srvname) AS name,
       s.srvowner::regrole AS owner, quote_ident(w.fdwname) AS wrapper, quote_literal(s.srvtype) AS type,
       quote_literal(s.srvversion) AS version, s.srvoptions AS "foreign option"
FROM pg_foreign_server s JOIN pg_foreign_data_wrapper w ON w.oid = s.srvfdw

SELECT 'foreign_data_wrapper' AS kind, concat_ws('/', tableoid, oid) AS address, quote_ident(fdwname) AS name,
       fdwowner::regrole AS owner, nullif(fdwhandler, 0)::regproc AS handler, nullif(fdwvalidator, 0)::regproc AS validator,
       fdwoptions AS "foreign option"
FROM pg_foreign_data_wrapper

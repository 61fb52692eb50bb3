SELECT 'conversion' AS kind, concat_ws('/', c.tableoid, c.oid) AS address, format('%I.%I', n.nspname, c.conname) AS name,
       n.nspname AS schema, c.conowner::regrole AS owner, pg_encoding_to_char(c.conforencoding) AS source,
       pg_encoding_to_char(c.contoencoding) AS target, c.conproc AS function, c.condefault::text AS "is default"
FROM pg_conversion c JOIN pg_namespace n ON n.oid = c.connamespace
WHERE c.oid >= 16384

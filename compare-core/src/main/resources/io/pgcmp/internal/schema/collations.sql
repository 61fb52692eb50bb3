-- ICU's locale is in collcollate before 15, in colliculocale before 17, and then in colllocale.
SELECT 'collation' AS kind, concat_ws('/', c.tableoid, c.oid) AS address, format('%I.%I', n.nspname, c.collname) AS name,
       n.nspname AS schema, c.collowner::regrole AS owner,
       CASE c.collprovider WHEN 'c' THEN 'libc' WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'default' END AS provider,
       CASE WHEN c.collprovider <> 'i' THEN locale END AS locale, CASE c.collprovider WHEN 'i' THEN locale END AS "ICU locale",
       CASE c.collprovider WHEN 'c' THEN c.collctype::text END AS lc_ctype,
       c.collisdeterministic::text AS deterministic, quote_literal(to_jsonb(c) ->> 'collicurules') AS rules
FROM pg_collation c JOIN pg_namespace n ON n.oid = c.collnamespace,
     coalesce(to_jsonb(c) ->> 'colllocale', to_jsonb(c) ->> 'colliculocale', c.collcollate) AS locale
WHERE c.oid >= 16384

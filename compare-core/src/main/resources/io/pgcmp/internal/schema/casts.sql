SELECT 'cast' AS kind, concat_ws('/', c.tableoid, c.oid) AS address, name, method, context,
       concat_ws(' ', 'CREATE CAST', name, method, context) AS creation
FROM pg_cast c, LATERAL (SELECT
       format('(%s AS %s)', c.castsource::regtype, c.casttarget::regtype) AS name,
       CASE c.castmethod WHEN 'f' THEN 'WITH FUNCTION ' || c.castfunc::regprocedure WHEN 'i' THEN 'WITH INOUT'
            ELSE 'WITHOUT FUNCTION' END AS method,
       CASE c.castcontext WHEN 'a' THEN 'AS ASSIGNMENT' WHEN 'i' THEN 'AS IMPLICIT' END AS context) printed
WHERE c.oid >= 16384

SELECT 'comment' AS kind, concat_ws('/', classoid, objoid, nullif(objsubid, 0)) AS parent, description AS text,
       -- An extension's comment comes with its version.
       CASE WHEN classoid = 'pg_extension'::regclass THEN concat_ws('/', classoid, objoid) END AS origins
FROM pg_description WHERE objoid >= 16384 OR classoid = 'pg_namespace'::regclass
UNION ALL
SELECT 'comment', concat_ws('/', classoid, objoid), description, NULL FROM pg_shdescription WHERE classoid = 'pg_authid'::regclass

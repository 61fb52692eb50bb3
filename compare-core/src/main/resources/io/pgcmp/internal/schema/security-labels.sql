SELECT 'security_label' AS kind, concat_ws('/', classoid, objoid, nullif(objsubid, 0)) AS parent,
       'FOR ' || quote_ident(provider) AS qualifier, label AS text
FROM (SELECT classoid, objoid, objsubid, provider, label FROM pg_seclabel
      UNION ALL
      SELECT classoid, objoid, 0, provider, label FROM pg_shseclabel WHERE classoid = 'pg_authid'::regclass) labels

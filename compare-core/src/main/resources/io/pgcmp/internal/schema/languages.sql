SELECT 'language' AS kind, concat_ws('/', tableoid, oid) AS address, quote_ident(lanname) AS name, lanowner::regrole AS owner,
       lanpltrusted::text AS trusted, lanplcallfoid::regproc AS handler, laninline::regproc AS inline,
       lanvalidator::regproc AS validator
FROM pg_language WHERE oid >= 16384

-- A dump of the schema has nothing of the database itself, so differences only warn.
SELECT 'database' AS kind, concat_ws('/', d.tableoid, d.oid) AS address, 'database' AS name, true AS optional,
       pg_encoding_to_char(d.encoding) AS encoding, d.datcollate AS lc_collate, d.datctype AS lc_ctype,
       translate(coalesce(to_jsonb(d) ->> 'datlocale', to_jsonb(d) ->> 'daticulocale'), '_', '-') AS locale,
       d.datconnlimit AS "connection limit",
       ARRAY(SELECT CASE grantee WHEN 0 THEN 'PUBLIC' WHEN d.datdba THEN 'its owner' ELSE grantee::regrole::text END
                    || '=' || string_agg(privilege_type, ', ' ORDER BY privilege_type)
             FROM aclexplode(coalesce(d.datacl, acldefault('d', d.datdba))) GROUP BY grantee) AS "privileges of"
FROM pg_database d WHERE d.datname = current_database()

-- The view shows NULL both for no options and for hidden ones, so its rule is repeated here.
SELECT 'user_mapping' AS kind, concat_ws('/', s.tableoid, s.oid) AS parent,
       'FOR ' || CASE m.umuser WHEN 0 THEN 'PUBLIC' ELSE quote_ident(m.usename) END AS qualifier,
       CASE WHEN NOT (m.umuser <> 0 AND m.usename = current_user
                        AND (pg_has_role(s.srvowner, 'USAGE') OR has_server_privilege(s.oid, 'USAGE'))
                      OR m.umuser = 0 AND pg_has_role(s.srvowner, 'USAGE')
                      OR (SELECT rolsuper FROM pg_roles WHERE rolname = current_user))
            THEN 'this role may not read its options' END AS unreadable,
       m.umoptions AS "foreign option"
FROM pg_user_mappings m JOIN pg_foreign_server s ON s.oid = m.srvid

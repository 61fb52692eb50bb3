-- The objects whose privileges are not those that they began with. Built-in objects and the members of extensions
-- are not compared themselves, so their privileges have a name of their own.
SELECT 'grant' AS kind,
       CASE WHEN NOT implied THEN concat_ws('/', o.classoid, o.oid, nullif(o.subid, 0))
            ELSE member.refclassid || '/' || member.refobjid END AS parent,
       CASE WHEN implied THEN (pg_identify_object(o.classoid, o.oid, o.subid)).identity END AS name,
       CASE WHEN implied THEN o.keyword END AS keyword,
       CASE WHEN implied THEN nullif((pg_identify_object(o.classoid, o.oid, o.subid)).schema, 'pg_catalog') END AS schema,
       o.owner::regrole AS "acl owner", coalesce(o.acl, standard)::text[] AS acl, initial::text[] AS "initial acl"
FROM (SELECT tableoid AS classoid, oid, 0 AS subid, CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END AS keyword,
             CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char" AS type, relowner AS owner, relacl AS acl
      FROM pg_class WHERE relacl IS NOT NULL AND relnamespace <> coalesce(to_regnamespace('information_schema'), 0)
      UNION ALL SELECT c.tableoid, c.oid, a.attnum, 'COLUMN', 'c', c.relowner, a.attacl
                FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid WHERE a.attacl IS NOT NULL AND NOT a.attisdropped
      UNION ALL SELECT tableoid, oid, 0, 'ROUTINE', 'f', proowner, proacl FROM pg_proc WHERE proacl IS NOT NULL
      UNION ALL SELECT tableoid, oid, 0, 'TYPE', 'T', typowner, typacl FROM pg_type WHERE typacl IS NOT NULL
      UNION ALL SELECT tableoid, oid, 0, 'SCHEMA', 'n', nspowner, nspacl FROM pg_namespace WHERE nspname <> 'information_schema'
      UNION ALL SELECT tableoid, oid, 0, 'LANGUAGE', 'l', lanowner, lanacl FROM pg_language
      UNION ALL SELECT tableoid, oid, 0, 'FOREIGN DATA WRAPPER', 'F', fdwowner, fdwacl FROM pg_foreign_data_wrapper
      UNION ALL SELECT tableoid, oid, 0, 'PARAMETER', 'p', 10, paracl FROM pg_parameter_acl -- since 15
      UNION ALL SELECT tableoid, oid, 0, 'FOREIGN SERVER', 'S', srvowner, srvacl FROM pg_foreign_server) o
LEFT JOIN pg_depend member ON member.classid = o.classoid AND member.objid = o.oid
                          AND member.refclassid = 'pg_extension'::regclass AND member.deptype = 'e'
LEFT JOIN pg_init_privs i ON (i.classoid, i.objoid, i.objsubid) = (o.classoid, o.oid, o.subid)
CROSS JOIN LATERAL (SELECT acldefault(o.type, o.owner) AS standard,
                           o.type = 'n' AND o.oid = coalesce(to_regnamespace('public'), 0) AS public) plain
CROSS JOIN LATERAL (SELECT member.objid IS NOT NULL OR o.oid < 16384 AND NOT public OR o.type = 'p' AS implied,
                           -- Since 15 not everyone may create in public. Its row is always listed, as the versions differ.
                           CASE WHEN public THEN standard || makeaclitem(0, o.owner, 'USAGE', false)
                                       || CASE WHEN current_setting('server_version_num')::int < 150000
                                               THEN ARRAY[makeaclitem(0, o.owner, 'CREATE', false)] END
                                ELSE coalesce(i.initprivs, standard) END AS initial) start
WHERE public OR coalesce(o.acl, standard) <> initial

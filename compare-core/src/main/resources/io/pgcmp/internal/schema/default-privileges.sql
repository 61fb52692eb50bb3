SELECT 'default_privilege' AS kind, n.nspname AS schema,
       concat('FOR ROLE ', d.defaclrole::regrole, ' IN SCHEMA ' || quote_ident(n.nspname), ' ON ',
              CASE d.defaclobjtype WHEN 'r' THEN 'TABLES' WHEN 'S' THEN 'SEQUENCES' WHEN 'f' THEN 'FUNCTIONS' WHEN 'T' THEN 'TYPES'
                   WHEN 'n' THEN 'SCHEMAS' WHEN 'L' THEN 'LARGE OBJECTS' ELSE d.defaclobjtype::text END) AS name,
       d.defaclrole::regrole AS role, d.defaclrole::regrole AS "acl owner", d.defaclacl::text[] AS acl,
       -- A schema's defaults add to the global ones, which replace the built-in ones.
       CASE WHEN n.oid IS NULL THEN acldefault(CASE d.defaclobjtype WHEN 'S' THEN 's' ELSE d.defaclobjtype END, d.defaclrole)::text[]
            ELSE '{}' END AS "initial acl"
FROM pg_default_acl d LEFT JOIN pg_namespace n ON n.oid = d.defaclnamespace

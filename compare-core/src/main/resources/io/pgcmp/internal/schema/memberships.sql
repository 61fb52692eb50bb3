-- Since 16 a membership has a row for each grantor, and options. What they allow together is compared.
SELECT 'membership' AS kind, concat_ws('/', 'pg_authid'::regclass::oid, r.oid) AS parent,
       concat_ws('/', 'pg_authid'::regclass::oid, m.roleid) AS needs, 'IN ROLE ' || m.roleid::regrole AS qualifier,
       nullif(bool_or(m.inherit_option), r.rolinherit)::text AS "inherit option", -- since 16
       nullif(bool_or(m.set_option), true)::text AS "set option", -- since 16
       bool_or(m.admin_option)::text AS "admin option", m.roleid::regrole AS role
FROM pg_auth_members m JOIN pg_roles r ON r.oid = m.member
WHERE true
  -- Since 16 the server gives a role's creator a membership that allows only what CREATEROLE allowed before.
  AND NOT (:common_version < 16 AND m.grantor = 10 AND m.admin_option AND NOT m.inherit_option AND NOT m.set_option) -- since 16
GROUP BY r.oid, r.rolinherit, m.roleid

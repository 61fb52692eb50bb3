SELECT 'policy' AS kind, concat_ws('/', p.tableoid, p.oid) AS address, quote_ident(p.polname) AS name,
       concat_ws('/', c.tableoid, c.oid) AS parent,
       CASE WHEN p.polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END AS mode,
       CASE p.polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END AS command,
       (SELECT string_agg(CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END, ', ' ORDER BY pg_get_userbyid(role))
        FROM unnest(p.polroles) role) AS roles,
       pg_get_expr(p.polqual, p.polrelid) AS using, pg_get_expr(p.polwithcheck, p.polrelid) AS "with check"
FROM pg_policy p JOIN pg_class c ON c.oid = p.polrelid
WHERE c.relpersistence <> 't' AND c.oid NOT IN :unselected AND abs(hashoid(p.oid) % :batches) = :batch

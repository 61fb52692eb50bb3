SELECT CASE p.prokind WHEN 'p' THEN 'procedure' ELSE 'function' END AS kind, concat_ws('/', p.tableoid, p.oid) AS address,
       format('%I.%I(%s)', n.nspname, p.proname, oidvectortypes(p.proargtypes)) AS name, n.nspname AS schema,
       rtrim(pg_get_functiondef(p.oid), E'\n') AS creation, p.proowner::regrole AS owner,
       -- Since 14 a procedure's arguments print IN.
       CASE p.prokind WHEN 'p' THEN regexp_replace(pg_get_function_arguments(p.oid), '(^|, )IN ', '\1', 'g')
            ELSE pg_get_function_arguments(p.oid) END AS arguments,
       pg_get_function_result(p.oid) AS result, l.lanname AS language, nullif(p.prosrc, '') AS body, p.probin AS library,
       pg_get_function_sqlbody(p.oid) AS definition, -- since 14
       CASE p.prokind WHEN 'w' THEN 'WINDOW' END AS "window",
       CASE p.provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' ELSE 'VOLATILE' END AS volatility,
       CASE WHEN p.proisstrict THEN 'STRICT' END AS strictness,
       CASE WHEN p.prosecdef THEN 'DEFINER' ELSE 'INVOKER' END AS security,
       CASE WHEN p.proleakproof THEN 'LEAKPROOF' END AS leakproofness,
       CASE p.proparallel WHEN 's' THEN 'SAFE' WHEN 'r' THEN 'RESTRICTED' ELSE 'UNSAFE' END AS parallel,
       p.procost AS cost, nullif(p.prorows, 0) AS rows, nullif(p.prosupport::oid, 0)::regproc AS support,
       p.protrftypes::regtype[]::text AS transforms, p.proconfig AS setting
FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace JOIN pg_language l ON l.oid = p.prolang
WHERE p.oid >= 16384 AND p.prokind <> 'a' AND abs(hashoid(p.oid) % :batches) = :batch

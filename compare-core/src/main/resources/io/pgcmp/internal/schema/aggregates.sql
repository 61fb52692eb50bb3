SELECT 'aggregate' AS kind, concat_ws('/', p.tableoid, p.oid) AS address,
       format('%I.%I(%s)', n.nspname, p.proname, coalesce(nullif(oidvectortypes(p.proargtypes), ''), '*')) AS name,
       n.nspname AS schema, p.proowner::regrole AS owner, pg_get_function_arguments(p.oid) AS arguments,
       CASE a.aggkind WHEN 'h' THEN 'HYPOTHETICAL' END AS hypothetical,
       CASE p.proparallel WHEN 's' THEN 'SAFE' WHEN 'r' THEN 'RESTRICTED' ELSE 'UNSAFE' END AS parallel,
       a.aggtransfn AS sfunc, a.aggtranstype::regtype AS stype, a.aggtransspace AS sspace,
       quote_literal(a.agginitval) AS initcond, a.aggfinalfn AS finalfunc, a.aggfinalextra::text AS finalfunc_extra,
       a.aggfinalmodify AS finalfunc_modify, a.aggcombinefn AS combinefunc, a.aggserialfn AS serialfunc,
       a.aggdeserialfn AS deserialfunc, a.aggmtransfn AS msfunc, a.aggminvtransfn AS minvfunc,
       a.aggmtranstype::regtype AS mstype, a.aggmtransspace AS msspace, quote_literal(a.aggminitval) AS minitcond,
       a.aggmfinalfn AS mfinalfunc, a.aggmfinalextra::text AS mfinalfunc_extra, a.aggmfinalmodify AS mfinalfunc_modify,
       nullif(a.aggsortop, 0)::regoperator AS sortop
FROM pg_aggregate a JOIN pg_proc p ON p.oid = a.aggfnoid JOIN pg_namespace n ON n.oid = p.pronamespace
WHERE p.oid >= 16384

-- A class's operators and functions are compared here: which of them the server ties to the class depends on its version.
-- A built-in family counts with what users have added to it.
SELECT 'operator_family' AS kind, concat_ws('/', f.tableoid, f.oid) AS address,
       format('%I.%I USING %I', n.nspname, f.opfname, am.amname) AS name, nullif(n.nspname, 'pg_catalog') AS schema,
       (SELECT string_agg(concat_ws('/', tableoid, oid), ' ') FROM pg_opclass WHERE opcfamily = f.oid) AS origins,
       CASE WHEN f.oid >= 16384 THEN f.opfowner::regrole END AS owner,
       ARRAY(SELECT format('%s (%s, %s)=%s%s', amopstrategy, amoplefttype::regtype, amoprighttype::regtype, amopopr::regoperator,
                           (SELECT ' FOR ORDER BY ' || opfname FROM pg_opfamily WHERE oid = amopsortfamily))
             FROM pg_amop o WHERE amopfamily = f.oid AND o.oid >= 16384) AS operator,
       ARRAY(SELECT format('%s (%s, %s)=%s', amprocnum, amproclefttype::regtype, amprocrighttype::regtype, amproc::oid::regprocedure)
             FROM pg_amproc WHERE amprocfamily = f.oid AND oid >= 16384) AS function
FROM pg_opfamily f JOIN pg_namespace n ON n.oid = f.opfnamespace JOIN pg_am am ON am.oid = f.opfmethod
WHERE f.oid >= 16384
   OR f.oid IN (SELECT amopfamily FROM pg_amop WHERE oid >= 16384 UNION SELECT amprocfamily FROM pg_amproc WHERE oid >= 16384)

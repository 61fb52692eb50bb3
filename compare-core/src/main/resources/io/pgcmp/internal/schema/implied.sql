-- Not compared by themselves: an extension's members, and the functions and casts that come with a range type.
SELECT concat_ws('/', classid, objid) AS address FROM pg_depend WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e'
UNION ALL
SELECT concat_ws('/', classid, objid) FROM pg_depend
WHERE classid IN ('pg_proc'::regclass, 'pg_cast'::regclass) AND objid >= 16384 AND deptype = 'i'

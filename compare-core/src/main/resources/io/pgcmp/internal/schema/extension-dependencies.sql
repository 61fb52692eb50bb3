SELECT 'extension' AS kind, concat_ws('/', d.classid, d.objid) AS parent, format('DEPENDS ON EXTENSION %I', e.extname) AS qualifier
FROM pg_extension e JOIN pg_depend d ON d.refclassid = e.tableoid AND d.refobjid = e.oid
WHERE d.deptype = 'x'

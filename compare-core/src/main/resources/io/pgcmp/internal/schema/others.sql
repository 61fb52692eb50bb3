-- Whatever depends on something and lies in a catalog that no other query reads, as a later version may add one.
SELECT 'other' AS kind, concat_ws('/', d.classid, d.objid) AS address, concat_ws(' ', o.type, o.identity) AS name,
       'pgcmp does not know this kind of object' AS unreadable
FROM (SELECT DISTINCT classid, objid FROM pg_depend
      WHERE objid >= 16384 AND classid IN (
        SELECT oid FROM pg_class
        WHERE relnamespace = 'pg_catalog'::regnamespace AND relkind = 'r'
          AND relname !~ '^pg_(publication|subscription|largeobject|ts_)'
          AND relname NOT IN ('pg_am', 'pg_amop', 'pg_amproc', 'pg_attrdef', 'pg_auth_members', 'pg_cast', 'pg_class', 'pg_collation',
                              'pg_constraint', 'pg_conversion', 'pg_default_acl', 'pg_event_trigger', 'pg_extension',
                              'pg_foreign_data_wrapper', 'pg_foreign_server', 'pg_language', 'pg_namespace', 'pg_opclass',
                              'pg_operator', 'pg_opfamily', 'pg_policy', 'pg_proc', 'pg_rewrite', 'pg_statistic_ext',
                              'pg_transform', 'pg_trigger', 'pg_type', 'pg_user_mapping'))) d,
     pg_identify_object(d.classid, d.objid, 0) o

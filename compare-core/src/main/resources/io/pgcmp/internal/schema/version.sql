-- DDL adds, replaces or removes rows of these catalogs. Temporary objects come and go all the time, and do not count.
WITH temporary AS (SELECT oid FROM pg_namespace WHERE nspname ~ '^pg_(toast_)?temp_'),
     relations AS (SELECT oid FROM pg_class WHERE relpersistence = 't')
SELECT concat_ws(' ', count(*), sum(xmin::text::int8)) AS version
FROM (SELECT xmin FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't'
      UNION ALL SELECT xmin FROM pg_attribute WHERE attrelid >= 16384 AND attnum > 0 AND attrelid NOT IN (TABLE relations)
      UNION ALL SELECT xmin FROM pg_attrdef WHERE adrelid NOT IN (TABLE relations)
      UNION ALL SELECT xmin FROM pg_index WHERE indrelid NOT IN (TABLE relations)
      UNION ALL SELECT xmin FROM pg_trigger WHERE tgrelid NOT IN (TABLE relations)
      UNION ALL SELECT xmin FROM pg_rewrite WHERE ev_class NOT IN (TABLE relations)
      UNION ALL SELECT xmin FROM pg_inherits WHERE inhrelid NOT IN (TABLE relations)
      UNION ALL SELECT xmin FROM pg_sequence WHERE seqrelid NOT IN (TABLE relations)
      UNION ALL SELECT xmin FROM pg_constraint WHERE connamespace NOT IN (TABLE temporary)
      UNION ALL SELECT xmin FROM pg_type WHERE oid >= 16384 AND typnamespace NOT IN (TABLE temporary)
      UNION ALL SELECT xmin FROM pg_proc WHERE oid >= 16384 AND pronamespace NOT IN (TABLE temporary)
      UNION ALL SELECT xmin FROM pg_namespace WHERE oid NOT IN (TABLE temporary)
      UNION ALL SELECT xmin FROM pg_enum
      UNION ALL SELECT xmin FROM pg_policy
      UNION ALL SELECT xmin FROM pg_operator
      UNION ALL SELECT xmin FROM pg_opclass
      UNION ALL SELECT xmin FROM pg_collation
      UNION ALL SELECT xmin FROM pg_cast
      UNION ALL SELECT xmin FROM pg_extension
      UNION ALL SELECT xmin FROM pg_statistic_ext
      UNION ALL SELECT xmin FROM pg_event_trigger
      UNION ALL SELECT xmin FROM pg_default_acl
      UNION ALL SELECT xmin FROM pg_ts_config
      UNION ALL SELECT xmin FROM pg_ts_dict) versions

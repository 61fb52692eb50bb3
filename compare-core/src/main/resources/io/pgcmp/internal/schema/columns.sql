-- A view's columns and their types follow from its definition, so they have only what ALTER COLUMN can set.
SELECT 'column' AS kind, concat_ws('/', c.tableoid, c.oid, a.attnum) AS address, quote_ident(a.attname) AS name,
       CASE c.relkind WHEN 'c' THEN concat_ws('/', t.tableoid, c.reltype) ELSE concat_ws('/', c.tableoid, c.oid) END AS parent,
       CASE WHEN a.attinhcount > 0
            THEN (SELECT string_agg(c.tableoid || '/' || i.inhparent || '/' ||
                                    (SELECT attnum FROM pg_attribute WHERE attrelid = i.inhparent AND attname = a.attname), ' ')
                  FROM pg_inherits i WHERE i.inhrelid = c.oid)
            WHEN c.relkind IN ('v', 'm') THEN concat_ws('/', c.tableoid, c.oid) END AS origins,
       -- A dump puts a child's inherited columns first, wherever they were.
       CASE WHEN c.relkind NOT IN ('v', 'm') AND (a.attinhcount = 0 OR c.relispartition) THEN a.attnum END AS position,
       CASE WHEN a.attinhcount > 0 AND a.attislocal AND NOT c.relispartition THEN 'its own as well as inherited' END AS declaration,
       CASE WHEN c.relkind NOT IN ('v', 'm') THEN format_type(a.atttypid, a.atttypmod) END AS type,
       CASE WHEN c.relkind NOT IN ('v', 'm') AND a.attcollation <> t.typcollation
            THEN (SELECT format('%s.%I', collnamespace::regnamespace, collname) FROM pg_collation WHERE oid = a.attcollation)
            END AS collation,
       CASE WHEN a.attnotnull THEN concat('NOT NULL', CASE WHEN NOT required.convalidated THEN ' NOT VALID' END,
                                          CASE WHEN required.connoinherit THEN ' NO INHERIT' END) END AS nullability,
       -- Before 18, NOT NULL is no constraint and has no name. A generated one only tells what the column was once called.
       CASE WHEN :common_version >= 18 AND required.conislocal AND required.conname !~ '_not_null[0-9]*$'
            THEN required.conname END AS "name of NOT NULL",
       CASE WHEN a.attgenerated = '' THEN pg_get_expr(d.adbin, d.adrelid) END AS default,
       CASE WHEN a.attgenerated <> '' THEN concat('(', pg_get_expr(d.adbin, d.adrelid), ')',
                                                  CASE a.attgenerated WHEN 's' THEN ' STORED' ELSE ' VIRTUAL' END) END AS generation,
       -- Since 17 a partition's column repeats its parent's identity.
       CASE WHEN NOT c.relispartition THEN CASE a.attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END END AS identity,
       CASE nullif(a.attstorage, t.typstorage) WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN'
            WHEN 'x' THEN 'EXTENDED' END AS storage,
       CASE a.attcompression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END AS compression, -- since 14
       CASE WHEN a.attstattarget >= 0 AND c.relkind NOT IN ('v', 'c') THEN a.attstattarget END AS "statistics target",
       -- Recent minor releases keep a version of each column in this option. It is the server's own, and pg_dump drops it.
       CASE WHEN cardinality(a.attoptions) > 1 OR NOT starts_with(a.attoptions[1], 'pg_attver=')
            THEN ARRAY(SELECT o FROM unnest(a.attoptions) o WHERE NOT starts_with(o, 'pg_attver=')) END AS option,
       a.attfdwoptions AS "foreign option"
FROM pg_class c
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
LEFT JOIN pg_constraint required ON required.contype = 'n' AND required.conrelid = a.attrelid AND required.conkey[1] = a.attnum
WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'f', 'c', 'v', 'm') AND c.relpersistence <> 't' AND c.oid NOT IN :unselected

SELECT kind, address, name, schema, owner, definition, option, "toast option", "access method", tablespace, "column names",
       concat('CREATE ', CASE kind WHEN 'view' THEN 'OR REPLACE' ELSE 'MATERIALIZED' END, ' VIEW ', name,
              ' WITH (' || array_to_string(option, ', ') || ')', E' AS\n', definition) AS creation
FROM (SELECT CASE c.relkind WHEN 'v' THEN 'view' ELSE 'materialized_view' END AS kind,
             concat_ws('/', c.tableoid, c.oid) AS address, format('%I.%I', n.nspname, c.relname) AS name,
             n.nspname AS schema, c.relowner::regrole AS owner,
             CASE WHEN c.oid NOT IN :unselected THEN rtrim(pg_get_viewdef(c.oid), ';') END AS definition,
             (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
              WHERE attrelid = c.oid AND attnum > 0) AS "column names",
             c.reloptions AS option, (SELECT reloptions FROM pg_class WHERE oid = c.reltoastrelid) AS "toast option",
             (SELECT nullif(amname, 'heap') FROM pg_am WHERE oid = c.relam) AS "access method",
             (SELECT spcname FROM pg_tablespace WHERE oid = c.reltablespace) AS tablespace
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.oid >= 16384 AND c.relkind IN ('v', 'm') AND c.relpersistence <> 't'
        AND abs(hashoid(c.oid) % :batches) = :batch
      OFFSET 0) printed

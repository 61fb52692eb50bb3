-- The server makes array types, multiranges and the row types of tables by itself.
SELECT CASE t.typtype WHEN 'd' THEN 'domain' ELSE 'type' END AS kind, concat_ws('/', t.tableoid, t.oid) AS address,
       format('%I.%I', n.nspname, t.typname) AS name, n.nspname AS schema, t.typowner::regrole AS owner,
       CASE t.typtype WHEN 'b' THEN 'base' WHEN 'c' THEN 'composite' WHEN 'e' THEN 'enum' WHEN 'r' THEN 'range'
            WHEN 'p' THEN 'shell' END AS form,
       (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid) AS labels,
       CASE WHEN base.oid IS NOT NULL THEN format_type(base.oid, t.typtypmod) END AS type,
       (SELECT format('%s.%I', collnamespace::regnamespace, collname) FROM pg_collation
        WHERE oid = coalesce(r.rngcollation, t.typcollation) AND oid IS DISTINCT FROM base.typcollation) AS collation,
       CASE WHEN t.typnotnull THEN 'NOT NULL' END AS nullability,
       coalesce(pg_get_expr(t.typdefaultbin, 0), quote_literal(t.typdefault)) AS default,
       r.rngsubtype::regtype AS subtype, r.rngcanonical AS canonical, r.rngsubdiff AS subtype_diff,
       (SELECT format('%s.%I', opcnamespace::regnamespace, opcname) FROM pg_opclass WHERE oid = r.rngsubopc) AS subtype_opclass,
       CASE WHEN :common_version >= 14 THEN r.rngmultitypid::regtype END AS multirange, -- since 14
       CASE WHEN t.typtype = 'b' AND t.typsubscript::oid <> 0 AND t.typelem = 0 THEN t.typsubscript END AS subscript, -- since 14
       CASE t.typtype WHEN 'b' THEN ARRAY['input=' || t.typinput, 'output=' || t.typoutput, 'receive=' || t.typreceive,
            'send=' || t.typsend, 'typmod_in=' || t.typmodin, 'typmod_out=' || t.typmodout, 'analyze=' || t.typanalyze,
            'internallength=' || t.typlen, 'passedbyvalue=' || t.typbyval, 'alignment=' || t.typalign::text,
            'storage=' || t.typstorage::text, 'category=' || t.typcategory::text, 'preferred=' || t.typispreferred,
            'element=' || t.typelem::regtype, 'delimiter=' || t.typdelim::text] END AS property
FROM pg_type t
JOIN pg_namespace n ON n.oid = t.typnamespace
LEFT JOIN pg_type base ON base.oid = t.typbasetype
LEFT JOIN pg_range r ON r.rngtypid = t.oid
WHERE t.oid >= 16384 AND t.typtype <> 'm'
  AND (t.typelem = 0 OR t.oid <> (SELECT typarray FROM pg_type WHERE oid = t.typelem))
  AND (t.typrelid = 0 OR (SELECT relkind FROM pg_class WHERE oid = t.typrelid) = 'c')

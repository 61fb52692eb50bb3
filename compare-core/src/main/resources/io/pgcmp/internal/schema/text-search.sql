SELECT 'text_search' AS kind, 'TEXT SEARCH ' || o.keyword AS keyword, concat_ws('/', o.tableoid, o.oid) AS address,
       format('%I.%I', n.nspname, o.name) AS name, n.nspname AS schema, o.owner::regrole AS owner, o.property, o.mapping AS "mapping for"
FROM (SELECT 'CONFIGURATION' AS keyword, c.tableoid, c.oid, c.cfgname AS name, c.cfgnamespace AS namespace, c.cfgowner AS owner,
             ARRAY(SELECT format('parser=%s.%I', prsnamespace::regnamespace, prsname) FROM pg_ts_parser WHERE oid = c.cfgparser) AS property,
             ARRAY(SELECT t.alias || '=' || string_agg(m.mapdict::regdictionary::text, ', ' ORDER BY m.mapseqno)
                   FROM pg_ts_config_map m JOIN ts_token_type(c.cfgparser) t ON t.tokid = m.maptokentype
                   WHERE m.mapcfg = c.oid GROUP BY t.alias) AS mapping
      FROM pg_ts_config c
      UNION ALL
      SELECT 'DICTIONARY', d.tableoid, d.oid, d.dictname, d.dictnamespace, d.dictowner,
             -- Before 13 a number is stored in quotes.
             ARRAY[format('template=%s.%I', t.tmplnamespace::regnamespace, t.tmplname),
                   concat('options=', regexp_replace(d.dictinitoption, '''(-?[0-9.]+)''', '\1', 'g'))], NULL
      FROM pg_ts_dict d JOIN pg_ts_template t ON t.oid = d.dicttemplate
      UNION ALL
      SELECT 'PARSER', tableoid, oid, prsname, prsnamespace, NULL,
             ARRAY['start=' || prsstart, 'gettoken=' || prstoken, 'end=' || prsend, 'headline=' || prsheadline, 'lextypes=' || prslextype], NULL
      FROM pg_ts_parser
      UNION ALL
      SELECT 'TEMPLATE', tableoid, oid, tmplname, tmplnamespace, NULL, ARRAY['init=' || tmplinit, 'lexize=' || tmpllexize], NULL
      FROM pg_ts_template) o
JOIN pg_namespace n ON n.oid = o.namespace
WHERE o.oid >= 16384

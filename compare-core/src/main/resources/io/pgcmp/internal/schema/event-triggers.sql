SELECT 'event_trigger' AS kind, concat_ws('/', e.tableoid, e.oid) AS address, quote_ident(e.evtname) AS name,
       concat('CREATE EVENT TRIGGER ', quote_ident(e.evtname), ' ON ', e.evtevent, ' WHEN TAG IN (' || tags || ')',
              ' EXECUTE FUNCTION ', e.evtfoid::regprocedure) AS creation,
       e.evtowner::regrole AS owner, e.evtevent AS event, tags, e.evtfoid::regprocedure AS function,
       CASE e.evtenabled WHEN 'O' THEN 'ENABLE' WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END AS firing
FROM pg_event_trigger e, LATERAL (SELECT string_agg(quote_literal(tag), ', ' ORDER BY tag) AS tags FROM unnest(e.evttags) tag) listed

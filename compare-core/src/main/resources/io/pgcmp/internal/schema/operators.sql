-- One without a function only holds the place of another's commutator or negator.
SELECT 'operator' AS kind, concat_ws('/', o.tableoid, o.oid) AS address, o.oid::regoperator AS name, n.nspname AS schema,
       o.oprowner::regrole AS owner, o.oprcode AS function, nullif(o.oprcom, 0)::regoperator AS commutator,
       nullif(o.oprnegate, 0)::regoperator AS negator, o.oprrest AS restrict, o.oprjoin AS join,
       o.oprcanhash::text AS hashes, o.oprcanmerge::text AS merges
FROM pg_operator o JOIN pg_namespace n ON n.oid = o.oprnamespace
WHERE o.oid >= 16384 AND o.oprcode::oid <> 0

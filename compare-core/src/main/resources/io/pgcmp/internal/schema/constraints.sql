-- NOT NULL is compared with its column, and a constraint trigger as a trigger. The copies of a foreign key that
-- partitions get are left out: their names are the server's choice.
SELECT 'constraint' AS kind, concat_ws('/', k.tableoid, k.oid) AS address, quote_ident(k.conname) AS name,
       CASE WHEN k.conrelid <> 0 THEN concat_ws('/', c.tableoid, c.oid)
            ELSE concat_ws('/', 'pg_type'::regclass::oid, k.contypid) END AS parent,
       array_to_string(k.conkey, ' ') AS columns,
       CASE WHEN k.conparentid <> 0 THEN concat_ws('/', k.tableoid, k.conparentid)
            WHEN k.coninhcount > 0
            THEN (SELECT string_agg((SELECT concat_ws('/', tableoid, oid) FROM pg_constraint
                                     WHERE conrelid = i.inhparent AND contypid = 0 AND conname = k.conname), ' ')
                  FROM pg_inherits i WHERE i.inhrelid = k.conrelid) END AS origins,
       CASE WHEN k.convalidated THEN pg_get_constraintdef(k.oid)
            ELSE regexp_replace(pg_get_constraintdef(k.oid), ' NOT VALID$', '') END AS definition,
       CASE WHEN k.coninhcount > 0 AND k.conislocal AND NOT c.relispartition THEN 'its own as well as inherited' END AS declaration,
       -- A dump does not keep whether a child has validated what it inherits.
       CASE WHEN NOT k.convalidated AND k.conislocal THEN 'NOT VALID' END AS validity,
       CASE WHEN k.contype = 'f' AND k.oid IN (SELECT tgconstraint FROM pg_trigger WHERE tgenabled IN ('D', 'R'))
            THEN 'its triggers do not fire' END AS enforcement
FROM pg_constraint k LEFT JOIN pg_class c ON c.oid = k.conrelid
WHERE k.oid >= 16384 AND k.contype NOT IN ('n', 't') AND NOT (k.contype = 'f' AND k.conparentid <> 0)
  AND c.relpersistence IS DISTINCT FROM 't' AND k.conrelid NOT IN :unselected

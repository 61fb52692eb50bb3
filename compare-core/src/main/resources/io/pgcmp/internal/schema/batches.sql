-- Printing a view, a rule, a policy or a function in SQL's own syntax locks what it names. They are read 200 at a time.
SELECT 1 + greatest((SELECT count(*) FROM pg_rewrite WHERE oid >= 16384), (SELECT count(*) FROM pg_policy),
                    (SELECT count(*) FROM pg_proc WHERE oid >= 16384 AND prosrc = '')) / 200 AS batches

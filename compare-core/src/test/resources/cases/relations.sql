Kinds of relation, selection and privileges. CasesTest describes the format.

== patterns, schemas and the search path
CREATE SCHEMA app; CREATE TABLE app.t (id int PRIMARY KEY); CREATE TABLE app.t2 (LIKE app.t); CREATE TABLE t (LIKE app.t);
CREATE TABLE "Up" (LIKE t); CREATE VIEW t3 AS SELECT 1;
-- side 1
INSERT INTO app.t VALUES (1); INSERT INTO app.t2 VALUES (2); INSERT INTO t VALUES (3); INSERT INTO "Up" VALUES (4);
DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = app, public', current_database()); END $$;
-- compare --table T --table app.t
-- finds app.t missing 1
-- compare --table t* --table "Up"
-- finds app.t missing 1; app.t2 missing 2; "Up" missing 4
-- compare --table *.t
-- finds app.t missing 1; t missing 3
-- compare --schema a?p --exclude-table t2
-- finds app.t missing 1
-- compare --all --exclude-table app.*
-- finds "Up" missing 4; t missing 3
-- compare --table up --table t
-- finds up error no table matches*; app.t missing 1
-- compare --table t --exclude-table t
-- finds refused no table is selected
-- compare --table t --table2 t2
-- finds app.t missing 1
-- compare --table t* --table2 t2
-- finds refused --table2 needs exactly one*

== schema differences and errors leave the rest compared
CREATE TABLE t (id int PRIMARY KEY, gone int, a int, b int); ALTER TABLE t DROP gone; INSERT INTO t VALUES (1, 1, 1), (2, 2, 2);
CREATE TABLE broken (id int, a int); INSERT INTO broken VALUES (1, 0);
-- side 1
CREATE TABLE one (a int);
-- side 2
CREATE TABLE two (a int); ALTER TABLE t DROP b, ADD own int; UPDATE t SET a = 3 WHERE id = 2;
-- compare --all --filter `1 / a >= 0`
-- finds broken error *division by zero*; one the table does not exist on side 2; t column "b" does not exist on side 2; two the table does not exist on side 1; t changed 2
-- notes column "own" exists only on side 2
-- compare --table t --exclude-columns b,a
-- finds match
-- compare --table t --exclude-columns typo
-- finds refused *"typo"*

== partitions with different bounds
CREATE TABLE t (id int PRIMARY KEY, v int) PARTITION BY RANGE (id);
-- side 1
CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (10); CREATE TABLE t_rest PARTITION OF t DEFAULT PARTITION BY HASH (id);
CREATE TABLE t_even PARTITION OF t_rest FOR VALUES WITH (MODULUS 2, REMAINDER 0); CREATE TABLE t_odd PARTITION OF t_rest FOR VALUES WITH (MODULUS 2, REMAINDER 1);
-- side 2
CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (25); CREATE TABLE t_high (v int, id int NOT NULL);
ALTER TABLE t ATTACH PARTITION t_high FOR VALUES FROM (25) TO (99);
-- both
INSERT INTO t SELECT i, 0 FROM generate_series(1, 40) i; GRANT SELECT ON t TO reader;
-- side 2
UPDATE t SET v = 1 WHERE id IN (1, 20, 30);
-- as reader
-- compare --all
-- finds t changed 1; t changed 20; t changed 30
-- rows 40 40
-- compare --table t --exclude-table t_low
-- finds t changed 20; t changed 30
-- rows 31 31
-- compare --all --exclude-table t_high
-- finds t changed 1; t changed 20
-- compare --all --exclude-table t_rest --exclude-table t_odd
-- finds t changed 1

== partitioned on one side, inherited, and without a key
CREATE TABLE parent (a int); CREATE TABLE child () INHERITS (parent); INSERT INTO parent VALUES (1); INSERT INTO child VALUES (2);
CREATE TABLE hollow (a int) PARTITION BY LIST (a);
-- side 1
CREATE TABLE t (a int);
-- side 2
CREATE TABLE t (a int) PARTITION BY LIST (a); CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1); CREATE TABLE t2 PARTITION OF t DEFAULT;
INSERT INTO t VALUES (1), (1); INSERT INTO child VALUES (3);
-- both
INSERT INTO t VALUES (1), (2), (NULL);
-- compare --schema public
-- finds child extra 3; t extra 1; t extra 1
-- rows 5 8
-- compare --table parent
-- finds parent extra 3

== views, materialized views and foreign tables when named
CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1), (2, 2);
CREATE FUNCTION total() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM t'; CREATE VIEW v AS SELECT *, total() FROM t;
CREATE MATERIALIZED VIEW m AS TABLE t; CREATE MATERIALIZED VIEW unfilled AS TABLE t WITH NO DATA;
CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
CREATE FOREIGN TABLE f (id int, v int) SERVER files OPTIONS (program 'echo 1,1', format 'csv');
CREATE TABLE mixed (id int, v int) PARTITION BY LIST (id);
CREATE FOREIGN TABLE far PARTITION OF mixed DEFAULT SERVER files OPTIONS (program 'echo 1,1', format 'csv');
-- side 2
UPDATE t SET v = 3 WHERE id = 2; REFRESH MATERIALIZED VIEW m; ALTER FOREIGN TABLE f OPTIONS (SET program 'echo 1,2');
-- compare --table v --table m --table f --table mixed --table unfilled --key id
-- finds unfilled error *not been populated*; f changed 1; m changed 2; v changed 2
-- compare --all
-- finds t changed 2
-- compare --table t --table2 public.m
-- finds t changed 2

== column grants, no grant and row security
CREATE TABLE t (id int PRIMARY KEY, v int, secret int); INSERT INTO t VALUES (1, 1, 1), (2, 2, 2); GRANT SELECT (id, v) ON t TO reader;
CREATE TABLE closed (id int); CREATE TABLE hidden (id int); GRANT SELECT ON hidden TO reader; ALTER TABLE hidden ENABLE ROW LEVEL SECURITY;
CREATE SCHEMA locked; CREATE TABLE locked.t (id int); CREATE TYPE locked.mood AS ENUM ('sad');
CREATE TABLE typed (m locked.mood PRIMARY KEY); GRANT SELECT ON typed TO reader;
-- side 2
UPDATE t SET v = 0 WHERE id = 2; INSERT INTO hidden VALUES (1); INSERT INTO typed VALUES ('sad');
-- as reader
-- compare --all --exclude-columns secret --filter true
-- finds locked.t error *permission denied*; closed error permission denied*; hidden error *row-level security*; t changed 2; typed extra sad
-- compare --table t
-- finds t error permission denied*"secret"*

== sequences and large objects
CREATE TABLE t (id serial PRIMARY KEY); CREATE SEQUENCE ahead; CREATE SEQUENCE down INCREMENT -1; CREATE SEQUENCE unused;
SELECT lo_from_bytea(100001, 'same'), lo_from_bytea(100002, 'one'), lo_from_bytea(100003, convert_to(repeat('x', 5000), 'UTF8'));
-- compare --all --sequences --large-objects
-- finds match
-- side 1
SELECT nextval('t_id_seq'), nextval('down'), lo_create(100004);
-- side 2
SELECT nextval('ahead'), lo_put(100003, 4500, 'y');
-- compare --all --sequences
-- finds pg_catalog.pg_sequences changed public.down; pg_catalog.pg_sequences changed public.t_id_seq
-- compare --table t --sequences
-- finds pg_catalog.pg_sequences changed public.t_id_seq
-- compare --large-objects
-- finds * changed 100003*; * missing 100004*

== an excluded hash partition
CREATE TABLE t (id int PRIMARY KEY) PARTITION BY HASH (id);
CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0); CREATE TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO t SELECT generate_series(1, 9);
-- side 2
TRUNCATE t0; DELETE FROM t1 WHERE id = 3;
-- compare --all --exclude-table t0
-- finds t missing 3

== inheritance on side 1 became partitions on side 2
-- side 1
CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE t1 (PRIMARY KEY (id)) INHERITS (t);
-- side 2
CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (5); CREATE TABLE rest PARTITION OF t DEFAULT;
-- both
INSERT INTO t1 VALUES (1), (2); INSERT INTO t VALUES (7);
-- compare --all
-- finds match
-- rows 3 3
-- side 2
INSERT INTO t VALUES (3), (8);
-- compare --all
-- finds t extra 3; t extra 8

== no sequence is nothing to compare
-- compare --sequences
-- finds refused no table or sequence is selected

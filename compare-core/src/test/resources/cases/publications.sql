What publications and subscriptions select. CasesTest describes the format.

== a subscription selects tables and leaves out generated columns
CREATE TABLE t (id int PRIMARY KEY, v int); CREATE TABLE apart (id int PRIMARY KEY);
-- side 1
ALTER TABLE t ADD twice int GENERATED ALWAYS AS (v * 2) STORED; INSERT INTO t VALUES (1, 1), (2, 2); INSERT INTO apart VALUES (1);
CREATE PUBLICATION pub FOR TABLE t WITH (publish = 'insert, update');
-- subscribe pub
-- compare --subscription sub
-- finds match
-- notes leaves out deletes
-- side 2
UPDATE t SET v = 0 WHERE id = 2;
-- compare --all
-- finds apart missing 1; t changed 2
-- notes subscription "sub" replicates this table
-- compare --table t --as-is
-- finds t column "twice" does not exist on side 2; t changed 2
-- compare --publication pub --table apart
-- finds apart error *is in the publications*
-- compare --publication nope
-- finds refused publication "nope" does not exist on side 1

== column lists and row filters combine as on the server
-- needs 15
CREATE TABLE t (id int PRIMARY KEY, v int, private int); CREATE TABLE whole (id int PRIMARY KEY);
-- side 1
INSERT INTO t SELECT i, i, i FROM generate_series(1, 9) i; INSERT INTO whole VALUES (1), (9);
CREATE PUBLICATION low FOR TABLE t (id, v) WHERE (id < 3), whole WHERE (id < 3); CREATE PUBLICATION high FOR TABLE t (id, v) WHERE (id > 7), whole;
-- subscribe low, high
-- side 2
INSERT INTO t VALUES (5, 0);
-- compare --all
-- finds match
-- rows 6 6
-- side 2
INSERT INTO t VALUES (0, 0); DELETE FROM t WHERE id = 9; DELETE FROM whole WHERE id = 9;
-- compare --subscription sub
-- finds t extra 0; t missing 9; whole missing 9
-- compare --publication low
-- finds t extra 0
-- compare --table t --filter `v > 0`
-- finds t missing 9

== partitions published through their root, or one by one
-- needs 15
CREATE TABLE each (id int PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE each1 PARTITION OF each FOR VALUES FROM (0) TO (5); CREATE TABLE each2 PARTITION OF each DEFAULT;
-- side 1
CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (5); CREATE TABLE t2 PARTITION OF t DEFAULT;
INSERT INTO t SELECT generate_series(1, 9); INSERT INTO each TABLE t;
CREATE PUBLICATION root FOR TABLE t WHERE (id > 2) WITH (publish_via_partition_root); CREATE PUBLICATION leaves FOR TABLE each1 WHERE (id > 3), each2;
-- side 2
CREATE TABLE t (id int PRIMARY KEY);
-- subscribe root, leaves
-- compare --all
-- finds match
-- rows 13 13
-- side 2
DELETE FROM t WHERE id = 4; DELETE FROM each WHERE id = 4;
-- compare --subscription sub
-- finds each1 missing 4; t missing 4
-- compare --publication root --exclude-table t1
-- finds match

== a row filter over columns of differing types
-- needs 15
-- side 1
CREATE TABLE a (id int PRIMARY KEY, v int); CREATE TABLE b (LIKE a); CREATE TABLE c (id int PRIMARY KEY, at timestamp); CREATE TABLE d (LIKE a);
INSERT INTO a VALUES (1, 9), (2, 10), (3, 11); INSERT INTO b TABLE a; INSERT INTO d TABLE a; INSERT INTO c VALUES (1, '2024-01-01 01:00');
CREATE PUBLICATION pub FOR TABLE a WHERE (v > 9), b WHERE (v % 2 = 0), c WHERE (at >= '2024-01-01'), d (id) WHERE (v > 9) WITH (publish = 'insert');
-- side 2
CREATE TABLE a (id int PRIMARY KEY, v text); CREATE TABLE b (id int, v float8); CREATE TABLE c (id int PRIMARY KEY, at timestamptz); CREATE TABLE d (id int);
DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET TimeZone = ''America/New_York''', current_database()); END $$;
INSERT INTO a VALUES (7, 'own'), (8, '99'); INSERT INTO c VALUES (7, '2023-12-31 23:00-05');
-- subscribe pub
-- compare --all
-- finds a extra 8

== a row filter over values that side 1's type refuses
-- needs 15
-- side 1
CREATE TABLE t (id int PRIMARY KEY, d date, s timestamp, z timestamptz, c time, u uuid, b bool, f float4, g float8, o oid, late timestamp);
INSERT INTO t VALUES (1, '2024-02-29', '0044-03-15 12:00 BC', 'infinity', '24:00', md5('')::uuid, true, 1e-45, 'NaN', 7, 'infinity');
CREATE PUBLICATION pub FOR TABLE t WHERE (d > '2000-01-01' OR s < '2000-01-01' OR z > '2000-01-01' OR c > '12:00'
  OR u > '80000000-0000-0000-0000-000000000000' OR b OR f > 0 OR g > 0 OR o = 7 OR late > '2000-01-01') WITH (publish = 'insert');
-- side 2
CREATE TABLE t (id int PRIMARY KEY, d text, s text, z text, c text, u char(40), b text, f text, g text, o text, late timestamptz);
DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET TimeZone = %L', current_database(), 'Asia/Tokyo'); END $$;
INSERT INTO t SELECT 100 + n, v, v, v, v, v, v, v, v, v, '294276-12-31 23:59+00' FROM unnest(ARRAY['', 'own', '2023-02-29', '2100-02-29', '2024-04-31',
  '2024-13-01', '0000-01-01', '0004-02-29 BC', '5000-01-01 BC', '2024-01-01 25:00', '2024-01-01 10:00+16', '24:01', '1e+999', '1e-999', '-1.5']) WITH ORDINALITY bad(v, n);
-- subscribe pub
-- compare --all
-- finds match
-- rows 1 1
INSERT INTO t (id, d) VALUES (2, '2400-02-29'); INSERT INTO t (id, s) VALUES (3, '0044-03-15 12:00:00 BC');
INSERT INTO t (id, z) VALUES (4, '12024-12-31T23:59:59.5+05:30'); INSERT INTO t (id, c) VALUES (5, '24:00:00');
INSERT INTO t (id, u) VALUES (6, upper(md5(''))); INSERT INTO t (id, b) VALUES (7, 'true'); INSERT INTO t (id, f) VALUES (8, '3.4028235e+38');
INSERT INTO t (id, g) VALUES (9, 'Infinity'); INSERT INTO t (id, o) VALUES (10, '7'); INSERT INTO t (id, late) VALUES (11, 'infinity');
INSERT INTO t (id, d, b) VALUES (12, '1999-12-31', 'f');
-- compare --all
-- finds t extra 2; t extra 3; t extra 4; t extra 5; t extra 6; t extra 7; t extra 8; t extra 9; t extra 10; t extra 11

== a row filter over what looks like a date
-- needs 15
-- side 1
CREATE TABLE t (d date, s timestamp, z timestamptz, c timetz);
CREATE PUBLICATION pub FOR TABLE t WHERE (d > 'infinity' OR s > 'infinity' OR z > 'infinity' OR c > '24:00-15:59:59') WITH (publish = 'insert');
-- side 2
CREATE TABLE t (d text, s text, z text, c text);
INSERT INTO t SELECT v, v, v, ltrim(clock, ' T')
FROM unnest('{0000,0001,0004,0400,1900,2000,2023,2024,3999,4714,00000,10100,99999,999999}'::text[]) year,
  unnest('{00-01,01-00,01-31,01-32,02-28,02-29,02-30,04-30,04-31,09-31,11-31,12-31,13-01}'::text[]) day,
  unnest('{""," 23:59:59.999999999"," 24:00:00+00","T00:00Z","T10:00:00-15:59:59"," 10:00+01:30"," 23:59:60.5"," 10:60"}'::text[]) clock,
  unnest('{""," BC"," bc"}'::text[]) era, concat(year, '-', day, clock, era) v;
-- subscribe pub
-- compare --all
-- finds match

== a row filter over a value that an old side 2 cannot test
-- needs 15
-- before 16
-- side 1
CREATE TABLE t (id int PRIMARY KEY, v inet); CREATE PUBLICATION pub FOR TABLE t WHERE (v << '10.0.0.0/8') WITH (publish = 'insert');
-- side 2
CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'own');
-- subscribe pub
-- compare --all
-- finds t error *for type inet: "own"*row filter reads side 2's columns as side 1's types*
-- compare --table t --as-is
-- finds t extra 1

== a generated column that is published
-- needs 18
-- side 1
CREATE TABLE t (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED, virtual int GENERATED ALWAYS AS (id * 3));
CREATE PUBLICATION pub FOR TABLE t WITH (publish_generated_columns = stored);
-- side 2
CREATE TABLE t (id int PRIMARY KEY, twice int);
-- subscribe pub
-- side 1
INSERT INTO t VALUES (1), (2);
-- applied
-- side 2
UPDATE t SET twice = 0 WHERE id = 2;
-- compare --all
-- finds t changed 2

== partitions that arrive in tables of their own
-- needs 13
-- side 1
CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE t1 PARTITION OF t DEFAULT; INSERT INTO t VALUES (1), (2);
CREATE PUBLICATION pub FOR TABLE t;
-- side 2
CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE t1 (LIKE t INCLUDING ALL);
-- subscribe pub
DELETE FROM t1 WHERE id = 2;
-- compare --table t
-- finds t missing 1; t missing 2
-- compare --subscription sub
-- finds t1 *on side 1 only; t1 missing 2

== a root that is asked for includes the partitions that nothing publishes
-- needs 15
CREATE TABLE t (id serial PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10); CREATE TABLE forgotten PARTITION OF t DEFAULT;
-- side 1
INSERT INTO t VALUES (DEFAULT), (5), (50); CREATE PUBLICATION pub FOR TABLE low WHERE (id < 3);
-- subscribe pub
-- compare --table t
-- finds forgotten missing 50
-- compare --subscription sub --sequences
-- finds pg_catalog.pg_sequences changed public.t_id_seq

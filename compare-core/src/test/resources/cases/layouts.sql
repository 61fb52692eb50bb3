Inheritance, partitions that come and go, and extensions' tables. CasesTest describes the format.

== layouts: a parent is the rows that a query on it sees
CREATE TABLE t (id int PRIMARY KEY, v int); GRANT SELECT ON t TO reader;
-- side 1
CREATE TABLE middle () INHERITS (t); CREATE TABLE low () INHERITS (middle); CREATE TABLE wide (own int) INHERITS (t);
INSERT INTO t VALUES (1, 1); INSERT INTO low VALUES (1, 2), (2, 2); INSERT INTO wide VALUES (3, 3, 3);
-- side 2
INSERT INTO t VALUES (1, 1), (2, 2), (3, 3);
-- compare --all
-- finds wide the table does not exist on side 2; t missing 1
-- rows 4 3
-- compare --table t --exclude-table wide
-- finds t missing 1; t extra 3
-- as reader
-- compare --table t
-- finds t missing 1
-- compare --table t --exclude-table low
-- finds t extra 2

== layouts: a child of two parents is counted once, with its own columns
CREATE TABLE a (x int); CREATE TABLE b (y int); CREATE TABLE c (z int) INHERITS (a, b); INSERT INTO c VALUES (1, 2, 3); INSERT INTO a VALUES (1);
-- compare --table a --table b
-- finds match
-- rows 2 2
-- side 2
UPDATE c SET z = 0;
-- compare --table a
-- finds match
-- compare --all
-- finds c * 1, 2, *; c * 1, 2, *
-- rows 2 2

== layouts: children that are published in their own ways
-- needs 15
CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE filtered (PRIMARY KEY (id)) INHERITS (t); CREATE TABLE private () INHERITS (t);
-- side 1
INSERT INTO t VALUES (1); INSERT INTO filtered VALUES (2), (20); INSERT INTO private VALUES (3);
CREATE PUBLICATION pub FOR TABLE ONLY t, filtered WHERE (id > 10);
-- subscribe pub
-- compare --subscription sub
-- finds match
-- rows 2 2
-- compare --table t
-- finds private missing 3

== layouts: partitions that are published one by one, and detached, dropped or added
-- needs 13
CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id);
CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1); CREATE TABLE t2 PARTITION OF t FOR VALUES IN (2);
-- side 1
INSERT INTO t VALUES (1), (2); CREATE PUBLICATION pub FOR TABLE t;
-- subscribe pub
-- side 2
CREATE TABLE t3 PARTITION OF t FOR VALUES IN (3);
-- compare --subscription sub
-- finds match
-- rows 2 2
INSERT INTO t VALUES (3);
-- compare --subscription sub
-- finds t extra 3
DROP TABLE t3; ALTER TABLE t DETACH PARTITION t2;
-- compare --table t
-- finds t missing 2
-- compare --subscription sub
-- finds t2 "public.t2" is a partition of "public.t" on side 1 only
-- compare --all
-- finds t2 "public.t2" is a partition of "public.t" on side 1 only
-- rows 2 2
ALTER TABLE t ATTACH PARTITION t2 FOR VALUES IN (2);
-- side 1
ALTER TABLE t DETACH PARTITION t2;
-- side 2
ALTER SUBSCRIPTION sub REFRESH PUBLICATION;
-- compare --table t
-- finds t extra 2
-- compare --publication pub
-- finds t extra 2
-- compare --all
-- finds t2 "public.t2" is a partition of "public.t" on side 2 only

== layouts: tables of an extension
CREATE EXTENSION file_fdw; CREATE TABLE internal (id int); CREATE TABLE config (id int);
ALTER EXTENSION file_fdw ADD TABLE internal; ALTER EXTENSION file_fdw ADD TABLE config;
UPDATE pg_extension SET extconfig = ARRAY['config'::regclass::oid], extcondition = '{"WHERE id > 10"}' WHERE extname = 'file_fdw';
-- side 1
INSERT INTO internal VALUES (1); INSERT INTO config VALUES (1), (11);
-- compare --all
-- finds config missing 11
-- notes public.internal
-- compare --table *.internal --table c*
-- finds config missing 11
-- compare --table internal --table config
-- finds config missing 1; config missing 11; internal missing 1

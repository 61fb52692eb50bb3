Keys, and filters that make pgcmp look rows up by key. CasesTest describes the format.

== which index serves as the key
CREATE TABLE ident (a int NOT NULL UNIQUE, b int NOT NULL UNIQUE, v int); ALTER TABLE ident REPLICA IDENTITY USING INDEX ident_b_key;
CREATE TABLE covering (a int NOT NULL, b int, v int, UNIQUE (a) INCLUDE (v));
CREATE TABLE nullable (a int UNIQUE, b int, v int);
CREATE TABLE partial (a int NOT NULL, b int, v int); CREATE UNIQUE INDEX ON partial (a) WHERE b > 0; CREATE UNIQUE INDEX ON partial ((a + 1));
INSERT INTO ident VALUES (1, 2, 0); INSERT INTO covering TABLE ident; INSERT INTO nullable TABLE ident; INSERT INTO partial TABLE ident;
-- side 2
UPDATE ident SET v = 9; UPDATE covering SET v = 9; UPDATE nullable SET v = 9; UPDATE partial SET v = 9;
-- compare --all
-- finds covering changed 1; ident changed 2; nullable missing 1, 2, 0; nullable extra 1, 2, 9; partial missing 1, 2, 0; partial extra 1, 2, 9

== a named key with NULLs and duplicates
CREATE TABLE t (k int, v text); INSERT INTO t VALUES (NULL, 'a'), (NULL, 'b'), (1, 'a'), (1, 'a'), (2, 'a'), (3, 'a');
-- side 2
UPDATE t SET v = 'c' WHERE v = 'b'; DELETE FROM t WHERE k = 1; INSERT INTO t VALUES (2, 'a'), (2, 'a');
-- compare --table t --key k
-- finds t missing 1; t missing 1; t extra 2; t extra 2; t changed null
-- compare --table t --key k --filter `v = 'c' OR k = 2`
-- finds t extra 2; t extra 2; t changed null
-- compare --table t --filter `v = 'c' OR k = 2`
-- finds t extra 2, a; t extra 2, a; t extra null, c
-- compare --table t --key nope
-- finds t error *"nope"*

== a key that only side 1 has
CREATE TABLE t (id int, v text); INSERT INTO t SELECT i, 'a' FROM generate_series(1, 20) i;
-- side 1
ALTER TABLE t ADD PRIMARY KEY (id);
-- side 2
INSERT INTO t VALUES (2, 'a'), (2, 'a'), (3, 'b'), (NULL, 'a'); UPDATE t SET v = 'b' WHERE id = 4;
-- compare --table t
-- finds t extra 2; t extra 2; t extra 3; t changed 4; t extra null
-- notes the key is not declared unique
-- compare --table t --filter `v = 'b'`
-- finds t extra 3; t changed 4

== keys of differing types under a filter
-- side 1
CREATE TABLE a (k int PRIMARY KEY, v int); CREATE TABLE b (k numeric(6,2) PRIMARY KEY, v int); CREATE TABLE c (k uuid PRIMARY KEY, v int);
CREATE TABLE d (k timestamp PRIMARY KEY, v int); CREATE TABLE e (k text PRIMARY KEY, v int); CREATE TABLE f (k int2 PRIMARY KEY, v int);
INSERT INTO b VALUES (1.5, 1);
-- side 2
CREATE TABLE a (k text PRIMARY KEY, v int); CREATE TABLE b (k int PRIMARY KEY, v int); CREATE TABLE c (k text PRIMARY KEY, v int);
CREATE TABLE d (k timestamptz PRIMARY KEY, v int); CREATE TABLE e (k char(3) PRIMARY KEY, v int); CREATE TABLE f (k int8 PRIMARY KEY, v int);
INSERT INTO a VALUES ('07', 1), ('x', 1); INSERT INTO c VALUES ('x', 1); INSERT INTO f VALUES (9223372036854775807, 1);
-- both
SET TimeZone = UTC; INSERT INTO a VALUES ('7', 1); INSERT INTO b VALUES (7, 1); INSERT INTO c VALUES (md5('')::uuid, 1);
INSERT INTO d VALUES ('2024-01-01', 1); INSERT INTO e VALUES ('a', 1);
-- side 1
UPDATE a SET v = 0; UPDATE b SET v = 0 WHERE k = 7; UPDATE c SET v = 0; UPDATE d SET v = 0; UPDATE e SET v = 0;
-- compare --all --filter `v = 1`
-- finds a extra 07; a changed 7; a extra x; b missing 1.5; b changed 7; c changed d41d*; c extra x; d changed 2024-01-01*; e changed a  ; f extra 9223372036854775807

== two keys of side 1 that side 2 cannot tell apart
-- side 1
CREATE TABLE t (k text PRIMARY KEY, v int); INSERT INTO t VALUES ('a', 0), ('a ', 0);
-- side 2
CREATE TABLE t (k char(4) PRIMARY KEY, v int); INSERT INTO t VALUES ('y', 0), ('z', 0);
-- compare --table t
-- finds t missing a   ; t missing a   ; t extra y   ; t extra z*

== keys without a plain equality under a filter
CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN feeling AS mood; CREATE TYPE pair AS (m mood, n int);
CREATE TABLE a (k feeling PRIMARY KEY, v int); CREATE TABLE b (k pair PRIMARY KEY, v int); CREATE TABLE c (k regclass PRIMARY KEY, v int);
CREATE TABLE d (k int PRIMARY KEY, j json, v int);
INSERT INTO a VALUES ('sad', 1); INSERT INTO b VALUES ('(sad,)', 1); INSERT INTO d VALUES (1, '[]', 1);
-- side 1
ALTER TYPE mood ADD VALUE 'new'; INSERT INTO a VALUES ('new', 1); INSERT INTO b VALUES ('(new,1)', 1); CREATE VIEW only_here AS SELECT; INSERT INTO c VALUES ('only_here', 1);
-- side 2
UPDATE a SET v = 0; UPDATE b SET v = 0; UPDATE d SET v = 0;
-- compare --all --filter `v = 1`
-- finds a missing new; a changed sad; b missing (new,1); b changed (sad,); c missing only_here; d changed 1
-- compare --table d --key k,j --filter `v = 1`
-- finds d changed 1*

== keys that sort differently, or alike whatever their case
CREATE COLLATION blind (provider = icu, locale = '@colStrength=secondary', deterministic = false);
CREATE TABLE a (k text COLLATE blind PRIMARY KEY, v text COLLATE blind); CREATE TABLE b (k text PRIMARY KEY, v text);
INSERT INTO a SELECT chr(65 + i % 26 + i % 2 * 32) || i, 'x' FROM generate_series(1, 60) i; INSERT INTO b TABLE a; ANALYZE;
-- side 2
ALTER TABLE b ALTER k TYPE text COLLATE "und-x-icu";
UPDATE a SET k = 'B1' WHERE k = 'b1'; UPDATE a SET v = 'X' WHERE k = 'C2'; DELETE FROM b WHERE k = 'd3';
-- compare --all
-- finds a extra B1; a changed C2; a missing b1; b missing d3
-- notes the collation of key column "k"
-- compare --all --filter `v = 'x'`
-- finds a extra B1; a changed C2; a missing b1; b missing d3

== a composite key with quotes, backslashes and line breaks
CREATE TABLE t (v int, b text, a int, PRIMARY KEY (a, b));
INSERT INTO t SELECT 0, s, i FROM generate_series(1, 5) i, unnest(ARRAY['', 'NULL', '\N', E'\t', E'\n', '''', '"', '\', '{,}']) s; ANALYZE t;
-- side 2
UPDATE t SET v = 1 WHERE a = 3 AND b IN ('NULL', '\N', '"');
-- compare --table t --filter `v = 0`
-- finds t changed 3, "; t changed 3, NULL; t changed 3, \N
-- rows 45 42
-- compare --table t --filter `nope = 0`
-- finds t error *"nope"*

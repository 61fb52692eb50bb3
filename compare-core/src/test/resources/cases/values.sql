Values and types. CasesTest describes the format.

== the same type is equal by its text
CREATE TABLE t (id int PRIMARY KEY, n numeric, f float8, i interval, s text, b bigint, j jsonb, a int[]);
INSERT INTO t SELECT i, 1.0, 0, '1 day', '', 1, '{"a":{"b":1},"c":2}', '{1,2}' FROM generate_series(1, 30) i;
UPDATE t SET f = 'NaN', n = 'NaN' WHERE id = 30;
-- compare --table t
-- finds match
-- side 2
UPDATE t SET n = 1.00 WHERE id = 1; UPDATE t SET f = '-0' WHERE id = 2; UPDATE t SET i = '24 hours' WHERE id = 3;
UPDATE t SET s = NULL WHERE id = 4; UPDATE t SET b = 4294967296 WHERE id = 10; UPDATE t SET a = '[0:1]={1,2}' WHERE id = 11;
DELETE FROM t WHERE id = 12; INSERT INTO t VALUES (-1);
-- compare --table t
-- finds t extra -1; t changed 1; t changed 2; t changed 3; t changed 4; t changed 10; t changed 11; t missing 12
-- compare --table t --columns b,s --filter `id > 0`
-- finds t changed 4; t changed 10; t missing 12
-- compare --table t --exclude-columns n,f,i,s,b
-- finds t extra -1; t changed 11; t missing 12

== values exchanged between rows and columns, under other output settings
CREATE TABLE t (id int PRIMARY KEY, a int, b int, at timestamptz, raw bytea, f float8, i interval);
INSERT INTO t SELECT i, i, -i, '2024-02-03 04:05+00', '\x00ff', 0.1::float8 + 0.2, '1 day 2 hours' FROM generate_series(1, 9) i;
-- side 2
DO $$ DECLARE s text; BEGIN FOREACH s IN ARRAY ARRAY['TimeZone = ''Asia/Tokyo''', 'bytea_output = escape', 'extra_float_digits = -5',
  'IntervalStyle = iso_8601', 'quote_all_identifiers = on', 'search_path = nowhere', 'array_nulls = off']
  LOOP EXECUTE format('ALTER DATABASE %I SET %s', current_database(), s); END LOOP; END $$;
UPDATE public.t SET a = 3 - a WHERE id < 3; UPDATE public.t SET a = b, b = a WHERE id = 5;
-- compare --table t
-- finds t changed 1; t changed 2; t changed 5

== what a narrower type lost differs, and fails no cast
-- side 1
CREATE TABLE t (id int PRIMARY KEY, n numeric, s text, c text, b bigint, f float8, j json, at timestamp, d date, word text);
INSERT INTO t (id, n) VALUES (1, 1.504), (2, 1e1000), (3, 'NaN'); INSERT INTO t (id, s, c) VALUES (4, 'abcdef', NULL), (5, NULL, 'abcdef');
INSERT INTO t (id, b, f) VALUES (6, 9007199254740993, NULL), (7, NULL, 1e300), (8, NULL, 0.1234567891);
INSERT INTO t (id, j) VALUES (9, '"\u0000"'), (10, '"\ud800"'), (11, '1e1000000'), (12, '[1e-20000]');
INSERT INTO t (id, at, d, word) VALUES (13, '2024-01-01 10:00', NULL, NULL), (14, NULL, '5874897-12-31', NULL), (15, NULL, NULL, 'seven');
-- side 2
CREATE TABLE t (id int PRIMARY KEY, n numeric(5,2), s varchar(3), c char(3), b float8, f float4, j jsonb, at date, d timestamptz, word int);
INSERT INTO t (id, n) VALUES (1, 1.504), (2, 1), (3, 0); INSERT INTO t (id, s, c) VALUES (4, 'abc', NULL), (5, NULL, 'abc');
INSERT INTO t (id, b, f) VALUES (6, 9007199254740993, NULL), (7, NULL, 'Infinity'), (8, NULL, 0.1234567891);
INSERT INTO t (id, j) VALUES (9, '""'), (10, '""'), (11, '1'), (12, '[0]');
INSERT INTO t (id, at, d, word) VALUES (13, '2024-01-01', NULL, NULL), (14, NULL, 'infinity', NULL), (15, NULL, NULL, 7);
-- compare --table t
-- finds t changed 1; t changed 2; t changed 3; t changed 4; t changed 5; t changed 6; t changed 7; t changed 8; t changed 9; t changed 10; t changed 11; t changed 12; t changed 13; t changed 14; t changed 15
-- notes the type of column "n" is numeric on side 1 and numeric(5,2) on side 2

== numbers of differing types are equal by value
-- side 1
CREATE TABLE t (id int PRIMARY KEY, n numeric(6,2), i int, f float8); INSERT INTO t VALUES (1, 1.5, 1, 100);
-- side 2
CREATE TABLE t (id numeric PRIMARY KEY, n numeric, i numeric, f numeric); INSERT INTO t VALUES (1.0, 1.500, 1.0, 100.0);
-- compare --table t
-- finds match

== the zone in which side 2 read timestamps
-- side 1
CREATE TABLE t (id int PRIMARY KEY, at timestamp);
-- side 2
CREATE TABLE t (id int PRIMARY KEY, at timestamptz);
-- both
SET TimeZone = 'CET'; INSERT INTO t VALUES (1, '2024-01-15 12:00'), (2, '2024-07-15 12:00'), (3, '-infinity');
-- compare --table t --timezone CET
-- finds match
-- notes in time zone CET
-- compare --table t --timezone 1
-- finds t changed 2
-- compare --table t --timezone Nowhere
-- finds refused *Nowhere*

== user-defined and extension types in other schemas
-- side 1
CREATE SCHEMA one; SET search_path = one; CREATE EXTENSION citext; CREATE EXTENSION hstore;
CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE TYPE pair AS (m mood, n float4); CREATE TYPE span AS RANGE (subtype = float4);
CREATE TABLE public.t (m mood, c citext, h hstore, p pair, s span, ps pair[], PRIMARY KEY (m, c));
-- side 2
CREATE SCHEMA two; SET search_path = two; CREATE EXTENSION citext; CREATE EXTENSION hstore;
CREATE TYPE mood AS ENUM ('glad', 'other', 'sad'); CREATE TYPE duo AS (x mood, y float8); CREATE TYPE span AS RANGE (subtype = float8);
CREATE TABLE public.t (m mood, c citext, h hstore, p duo, s span, ps duo[], PRIMARY KEY (m, c));
-- both
INSERT INTO t VALUES ('sad', 'A', 'a=>1', '(sad,1e10)', '[0.1,1e10)', '{"(,)",NULL}'), ('glad', 'b', '', '(,)', 'empty', '{}'), ('glad', 'c', NULL, '(,)', '(,)', NULL);
-- compare --table t
-- finds match
-- side 2
UPDATE t SET c = 'a' WHERE c::text = 'A'; UPDATE t SET p = NULL WHERE c::text = 'b'; UPDATE t SET s = 'empty' WHERE c::text = 'c'; INSERT INTO t VALUES ('other', 'z');
-- compare --table t --filter `c::text <> ''`
-- finds t changed glad, b; t changed glad, c; t extra other, z; t missing sad, A; t extra sad, a

== 1,600 columns of differing types
-- side 1
DO $$ BEGIN EXECUTE (SELECT 'CREATE TABLE t (id int PRIMARY KEY, ' || string_agg('c' || i || ' float4', ', ') || ')' FROM generate_series(1, 1599) i); END $$;
-- side 2
DO $$ BEGIN EXECUTE (SELECT 'CREATE TABLE t (id int PRIMARY KEY, ' || string_agg('c' || i || ' float8', ', ') || ')' FROM generate_series(1, 1599) i); END $$;
-- both
INSERT INTO t (id, c1, c1599) VALUES (1, 0.1, 1e10), (2, 0.1, 1e10);
-- side 2
UPDATE t SET c1599 = 2 WHERE id = 2;
-- compare --table t
-- finds t changed 2
-- shows null, 1e+10] [0.1, null

== no columns
CREATE TABLE t (); INSERT INTO t SELECT FROM generate_series(1, 3);
-- compare --table t
-- finds match
-- rows 3 3
-- side 1
INSERT INTO t DEFAULT VALUES;
-- compare --table t
-- finds t missing*
-- compare --table t --filter true
-- finds t missing*

== odd names
CREATE SCHEMA "s.%s ?"; CREATE TABLE "s.%s ?"."it's ""a"" \ {t}" ("%1$s" int PRIMARY KEY, "a?
b" text, "\" float4, "$$" float4[], "x,y" int);
INSERT INTO "s.%s ?"."it's ""a"" \ {t}" VALUES (1, 'a', 1, '{1}'), (2, 'b', 2, '{2}');
CREATE TABLE t (hash int, bucket int, n int, k0 text, t int, rows int, wanted int, pgcmp_element float4[], "NULL" int, PRIMARY KEY (k0, t));
INSERT INTO t SELECT i, i, i, i, i, i, i, '{1}' FROM generate_series(1, 20) i;
CREATE TABLE wanted (k0 int PRIMARY KEY); CREATE TABLE loose AS TABLE t; INSERT INTO wanted VALUES (1), (2);
-- side 2
ALTER TABLE "s.%s ?"."it's ""a"" \ {t}" ALTER "\" TYPE float8, ALTER "$$" TYPE float8[]; ALTER TABLE t ALTER pgcmp_element TYPE float8[];
UPDATE "s.%s ?"."it's ""a"" \ {t}" SET "x,y" = 1 WHERE "%1$s" = 2; DELETE FROM t WHERE n = 3; DELETE FROM loose WHERE n = 4; DELETE FROM wanted WHERE k0 = 1;
-- compare --all --filter true
-- finds "s.%s ?"."it's ""a"" \ {t}" changed 2; loose missing 4, 4, 4, 4, 4, 4, 4, {1}, null; t missing 3, 3; wanted missing 1
-- compare --table `"s.%s ?"."it's ""a"" \ {t}"` --exclude-columns `"x,y"`
-- finds match

== a key that side 2 cannot encode
-- needs 13
-- database 2 ENCODING 'LATIN1'
-- both
CREATE TABLE t (k text PRIMARY KEY, v text, j json); INSERT INTO t VALUES ('é', 'ü', '"é"'), ('a\b', 'x', '"\u00e9"'), ('z', 'ß', '1');
-- side 2
ALTER TABLE t ALTER j TYPE jsonb;
-- compare --table t
-- finds match
-- notes the encoding is UTF8 on side 1 and LATIN1 on side 2
-- side 1
INSERT INTO t VALUES ('日本', '語'); UPDATE t SET v = 'ö' WHERE k = 'é';
-- compare --table t --filter `v <> 'ö'`
-- finds t changed é; t missing 日本

== JSON escapes that side 1 cannot decode
-- database 1 ENCODING 'WIN1252'
-- both
CREATE TABLE t (id int PRIMARY KEY, j json, a json[]); CREATE TABLE loose (j json);
INSERT INTO t VALUES (1, '"\u65E5\ud83d\uDE00 \u20ac€"'), (2, '{"é": 1, "ab": 2, "\u00e9": 3, "\u0080\u07ff\u0800\uffff\udbff\udfff": [1e2]}'),
  (3, '["\\u00e9", "\u005c303\\251", "\"\n\u0041\/"]'), (4, NULL), (5, E'{"a":\n1}'), (6, '"\u65e5"'), (7, '"é"'), (8, '1'), (9, '1');
UPDATE t SET a = ARRAY[j]; INSERT INTO loose SELECT j FROM t;
-- side 2
ALTER TABLE t ALTER j TYPE jsonb, ALTER a TYPE jsonb[]; ALTER TABLE loose ALTER j TYPE jsonb;
-- compare --all
-- finds match
UPDATE t SET j = '"本"' WHERE id = 6; UPDATE t SET j = '"\\303\\251"' WHERE id = 7;
-- side 1
UPDATE t SET j = '{"a": "\ud800", "a": 1}' WHERE id = 5; UPDATE t SET j = '"\u0000"' WHERE id = 8; UPDATE t SET j = '"\udc00\ud800"' WHERE id = 9;
-- compare --table t
-- finds t changed 5; t changed 6; t changed 7; t changed 8; t changed 9
-- shows "\u65e5"

== jsonb orders its keys by the encoding
-- database 2 ENCODING 'LATIN1'
-- both
CREATE TABLE t (k jsonb PRIMARY KEY, j json); INSERT INTO t VALUES ('{"é": 1, "ab": 2}', '{"é": 1, "ab": 2}');
-- side 2
ALTER TABLE t ALTER j TYPE jsonb;
-- compare --table t
-- finds match
UPDATE t SET j = '{"é": 2, "ab": 1}';
-- compare --table t --filter true
-- finds t changed *

== JSON escapes in SQL_ASCII
-- needs 13
-- database 1 ENCODING 'SQL_ASCII'
-- database 2 ENCODING 'LATIN1'
-- both
CREATE TABLE t (id int PRIMARY KEY, j json); INSERT INTO t VALUES (1, '"\u00e9"'), (2, E'"\xe9"');
-- side 2
ALTER TABLE t ALTER j TYPE jsonb;
-- compare --table t
-- finds match
-- side 1
UPDATE t SET j = '"\u65e5"' WHERE id = 1;
-- compare --table t
-- finds t error *has no equivalent in encoding "LATIN1"*

== SQL_ASCII with invalid bytes
-- database 1 ENCODING 'SQL_ASCII'
-- database 2 ENCODING 'SQL_ASCII'
-- both
CREATE TABLE t (k text PRIMARY KEY, v text, a text[], c char(3), j json);
INSERT INTO t VALUES (E'\xff', E'\xfe', ARRAY[E'\xc3'], E'\xe9', E'"\xe9"'), ('\377', '\376', NULL, NULL, NULL), ('a', E'\xfe', NULL, NULL, NULL);
CREATE TYPE size AS ENUM (E'gro\xdf'); ALTER TABLE t ADD s size DEFAULT E'gro\xdf';
-- side 2
ALTER TABLE t ALTER j TYPE jsonb;
-- compare --table t
-- finds match
-- side 2
UPDATE t SET v = '\376' WHERE k = 'a'; DELETE FROM t WHERE k = E'\xff';
-- compare --table t --filter `v IS NOT NULL`
-- finds t missing \377; t changed a

== SQL_ASCII against UTF8
-- database 1 ENCODING 'SQL_ASCII'
-- both
CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'é日'), (2, 'é');
-- side 1
UPDATE t SET v = E'\xe9' WHERE id = 2;
-- compare --table t
-- finds t changed 2

== one byte of a large value
CREATE TABLE t (id int PRIMARY KEY, v text);
-- side 2
ALTER TABLE t ALTER v SET STORAGE EXTERNAL;
-- both
INSERT INTO t SELECT i, repeat('ab', 200000) FROM generate_series(1, 3) i;
-- side 2
UPDATE t SET v = overlay(v PLACING 'c' FROM 333333) WHERE id = 2;
-- compare --table t --mem 64kB
-- finds t changed 2

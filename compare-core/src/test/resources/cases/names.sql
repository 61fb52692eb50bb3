== a renamed schema hides its namesake
-- side 1
CREATE TABLE a (id int PRIMARY KEY, v text); CREATE TABLE b (id int); CREATE TABLE gone (id int);
INSERT INTO a VALUES (1, 'x'), (2, 'y');
-- side 2
CREATE SCHEMA shop; CREATE TABLE shop.a (id int PRIMARY KEY, v text); CREATE TABLE shop.c (id int); CREATE TABLE shop.own (id int);
CREATE TABLE a (id int PRIMARY KEY, v text); INSERT INTO a VALUES (1, 'x'), (2, 'y'); INSERT INTO shop.a VALUES (1, 'x');
-- compare --schema public --map public=shop --map public.b=c
-- finds gone *side 2*; own *side 1*; a missing 2
-- compare --all --map public=shop --map public.b=c --exclude-table gone --exclude-table own
-- finds "public (side 2)".a *side 1*; a missing 2
-- compare --table b --table2 c --map public=shop
-- finds match
-- compare --table b --map public.b=shop.nothing
-- finds b error table "shop.nothing" does not exist on side 2
-- compare --table a --map pubilc=shop
-- finds refused schema pubilc of --map does not exist on side 1
-- compare --table a --map public.a.w=v
-- finds refused column public.a.w of --map does not exist on side 1
-- compare --table a --map public.a=shop.a --table2 shop.c
-- finds refused public.a is given two names on side 2: shop.a and shop.c
-- compare --table a --map public.a.id=k --map public.a.v=k
-- finds refused --map gives two columns of table "public.a" one name on side 2

== renamed columns go by side 1's names in every option
-- side 1
CREATE TABLE t (id int, user_id int, note text) PARTITION BY RANGE (user_id);
CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10); CREATE TABLE high PARTITION OF t DEFAULT;
INSERT INTO t VALUES (1, 1, 'a'), (2, 2, 'b'), (3, 30, 'c'), (4, 400, 'd');
-- side 2
CREATE TABLE t (user_id text, zone int, id int, note text) PARTITION BY RANGE (zone);
CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10); CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (100);
CREATE TABLE higher PARTITION OF t DEFAULT;
INSERT INTO t VALUES ('own', 1, 1, 'a'), ('own', 3, 2, 'b'), ('own', 30, 3, 'drift');
-- compare --table t --key id --map public.t.user_id=zone
-- finds t changed 2; t changed 3; t missing 4
-- notes column "user_id" is "zone" on side 2
-- notes column "user_id" exists only on side 2
-- compare --table t --key id --map public.t.user_id=zone --filter `t.user_id < 20` --columns user_id
-- finds t changed 2
-- compare --table t --key user_id --map public.t.user_id=zone --exclude-table higher --exclude-table low
-- finds t changed 30
-- compare --table low --key id --map public.t.user_id=zone
-- finds low changed 2
-- compare --table low --map public.t.user_id=userid
-- finds low column "user_id" does not exist on side 2 as "userid"

== a subscription does not settle a renamed column
CREATE TABLE t (id int PRIMARY KEY, user_id int);
-- side 1
INSERT INTO t VALUES (1, 1), (2, 2); CREATE PUBLICATION pub FOR TABLE t;
-- side 2
ALTER TABLE t ADD userid int;
-- subscribe pub
-- side 2
UPDATE t SET userid = 1;
-- compare --subscription sub --map public.t.user_id=userid --settle 0.2s
-- finds t changed 2
-- notes goes by equal names
-- notes re-checked by time

== rows and tables that only side 2 has can be its own
CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1), (2, 2), (3, 3);
CREATE TABLE bag (v int); INSERT INTO bag VALUES (1), (1), (2), (2);
-- side 2
INSERT INTO t VALUES (10, 1); INSERT INTO bag VALUES (1), (7); CREATE TABLE theirs (id int);
-- compare --all --ignore-extra
-- finds match
-- rows 7 10
-- notes --ignore-extra leaves them out: public.theirs
-- compare --table theirs --ignore-extra
-- finds theirs *side 1*
-- side 2
UPDATE t SET v = 1 WHERE id = 2; DELETE FROM t WHERE id = 3; DELETE FROM bag WHERE ctid = '(0,3)';
-- compare --all --ignore-extra
-- finds bag missing 2; t changed 2; t missing 3
-- compare --table t --ignore-extra --filter `v = 1`
-- finds t changed 2

== a mistyped name gets a suggestion, and excluded tables a note
CREATE TABLE orders (id int); CREATE TABLE log (id int);
-- compare --table ordres --schema pubilc
-- finds ordres error *Did you mean "public.orders"?; pubilc error *Did you mean "public"?
-- compare --table ordres
-- finds ordres error *Did you mean "public.orders"?
-- compare --all --exclude-table log
-- finds match
-- notes these tables are excluded: public.log

== a hash partition is excluded from a table of another name
CREATE TABLE t (id int) PARTITION BY HASH (id); CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1); INSERT INTO t SELECT generate_series(1, 4);
-- side 2
TRUNCATE t0; ALTER TABLE t RENAME id TO no; ALTER SCHEMA public RENAME TO shop;
-- compare --table t --exclude-table t0 --map public=shop --map public.t.id=no
-- finds match
-- rows 2 2

== a subscriber's own rows are ignored while a lost one is settled
CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE bag (v int);
-- side 1
INSERT INTO t VALUES (1), (2); INSERT INTO bag VALUES (1), (2), (2); CREATE PUBLICATION pub FOR TABLE t, bag;
-- subscribe pub
-- side 2
INSERT INTO t VALUES (9); INSERT INTO bag VALUES (1), (9); DELETE FROM t WHERE id = 1; DELETE FROM bag WHERE ctid = '(0,2)';
-- compare --subscription sub --ignore-extra
-- finds bag missing 2; t missing 1

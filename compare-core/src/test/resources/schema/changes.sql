-- Both sides run this script, on any version from 12. Side 2 then runs each "change", and each "finds" is the start of
-- the one finding that this must give. Every change has objects of its own.

CREATE ROLE app; CREATE ROLE other;
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE FUNCTION on_ddl() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN END';
CREATE FUNCTION same(int, int) RETURNS bool LANGUAGE sql IMMUTABLE AS 'SELECT $1 = $2';

-- Schemas and tables.
CREATE SCHEMA gone; CREATE TABLE gone.t (a int PRIMARY KEY); CREATE TYPE gone.e AS ENUM ();
-- change: DROP SCHEMA gone CASCADE
-- finds: schema gone: missing on side 2
CREATE TABLE lost (a serial PRIMARY KEY, b int CHECK (b > 0)); CREATE INDEX ON lost (b); COMMENT ON COLUMN lost.b IS 'b';
CREATE TRIGGER t BEFORE INSERT ON lost FOR EACH ROW EXECUTE FUNCTION pass(); GRANT SELECT ON lost TO app; CREATE POLICY p ON lost;
-- change: DROP TABLE lost
-- finds: table public.lost: missing on side 2
-- change: CREATE TABLE extra (a int PRIMARY KEY)
-- finds: table public.extra: exists only on side 2
CREATE TABLE unlogged (a serial);
-- change: ALTER TABLE unlogged SET UNLOGGED
-- finds: table public.unlogged: persistence: none on side 1, UNLOGGED on side 2
CREATE TABLE filled (a text) WITH (fillfactor = 70, toast.autovacuum_enabled = off);
-- change: ALTER TABLE filled SET (fillfactor = 80, toast.autovacuum_enabled = on)
-- finds: table public.filled: option fillfactor: 70 on side 1, 80 on side 2; toast option autovacuum_enabled: off on side 1, on on
CREATE TABLE identified (a int NOT NULL); CREATE UNIQUE INDEX identified_a ON identified (a);
-- change: ALTER TABLE identified REPLICA IDENTITY USING INDEX identified_a
-- finds: table public.identified: replica identity: none on side 1, the index on a on side 2
CREATE TABLE secured (a int); ALTER TABLE secured ENABLE ROW LEVEL SECURITY;
-- change: ALTER TABLE secured DISABLE ROW LEVEL SECURITY
-- finds: table public.secured: row security: ENABLE on side 1, none on side 2
CREATE TABLE forced (a int);
-- change: ALTER TABLE forced FORCE ROW LEVEL SECURITY
-- finds: table public.forced: row security for the owner: none
CREATE TABLE base (a int CHECK (a > 0)); CREATE TABLE heir (a int, b int) INHERITS (base);
-- change: ALTER TABLE heir NO INHERIT base
-- finds: table public.heir: inherits: public.base on side 1, none on side 2
CREATE TYPE shape AS (a int); CREATE TABLE typed OF shape;
-- change: ALTER TABLE typed NOT OF
-- finds: table public.typed: typed as: public.shape
CREATE TABLE keyed (a int, b int) PARTITION BY RANGE (a);
-- change: DROP TABLE keyed; CREATE TABLE keyed (a int, b int) PARTITION BY LIST (b)
-- finds: table public.keyed: partition key: RANGE (a) on side 1, LIST (b) on side 2

-- Partitions: what the parent hands down is told once.
CREATE TABLE parts (a int PRIMARY KEY, b int, c int CHECK (c > 0)) PARTITION BY LIST (a); CREATE INDEX parts_b ON parts (b);
CREATE TABLE parts_1 PARTITION OF parts FOR VALUES IN (1); CREATE TABLE parts_2 PARTITION OF parts FOR VALUES IN (2);
CREATE TABLE parts_3 PARTITION OF parts FOR VALUES IN (3); CREATE TABLE refers (a int REFERENCES parts);
CREATE TRIGGER t AFTER INSERT ON parts FOR EACH ROW EXECUTE FUNCTION pass();
-- change: ALTER TABLE parts DETACH PARTITION parts_2; DROP TABLE parts_2
-- finds: table public.parts_2: missing on side 2
-- change: DROP INDEX parts_b
-- finds: index public.parts_b: missing on side 2
-- change: ALTER TABLE parts ALTER c SET DEFAULT 1
-- finds: column public.parts.c: default: none on side 1, 1 on side 2
-- change: ALTER TABLE parts_1 ALTER c SET NOT NULL
-- finds: column public.parts_1.c: nullability: none on side 1, NOT NULL on side 2
-- change: ALTER TABLE parts DROP CONSTRAINT parts_c_check
-- finds: constraint public.parts.parts_c_check: missing on side 2
-- change: ALTER TABLE parts_3 DISABLE TRIGGER t
-- finds: trigger public.parts_3.t: firing: ENABLE on side 1, DISABLE on side 2
CREATE TABLE bounded (a int) PARTITION BY LIST (a); CREATE TABLE bounded_1 PARTITION OF bounded FOR VALUES IN (1);
-- change: ALTER TABLE bounded DETACH PARTITION bounded_1; ALTER TABLE bounded ATTACH PARTITION bounded_1 FOR VALUES IN (2)
-- finds: table public.bounded_1: partition bound: FOR VALUES IN (1) on side 1, FOR VALUES IN (2) on side 2

-- Columns.
CREATE TABLE c (lost int UNIQUE, typed varchar(5), defaulted int DEFAULT 1, required int NOT NULL, collated text, stored text,
                counted int GENERATED ALWAYS AS IDENTITY, sampled int, estimated int, "Odd ""name" int DEFAULT 1);
CREATE INDEX ON c ((lost + 1));
-- change: ALTER TABLE c DROP lost
-- finds: column public.c.lost: missing on side 2
-- change: ALTER TABLE c ALTER typed TYPE varchar(6)
-- finds: column public.c.typed: type: character varying(5) on side 1, character varying(6) on side 2
-- change: ALTER TABLE c ALTER defaulted DROP DEFAULT
-- finds: column public.c.defaulted: default: 1 on side 1, none on side 2
-- change: ALTER TABLE c ALTER required DROP NOT NULL
-- finds: column public.c.required: nullability: NOT NULL on side 1, none on side 2
-- change: ALTER TABLE c ALTER collated TYPE text COLLATE "POSIX"
-- finds: column public.c.collated: collation: none on side 1, pg_catalog."POSIX" on side 2
-- change: ALTER TABLE c ALTER stored SET STORAGE EXTERNAL
-- finds: column public.c.stored: storage: none on side 1, EXTERNAL on side 2
-- change: ALTER TABLE c ALTER counted DROP IDENTITY
-- finds: column public.c.counted: identity: ALWAYS on side 1, none on side 2
-- change: ALTER TABLE c ALTER sampled SET STATISTICS 5
-- finds: column public.c.sampled: statistics target: none on side 1, 5 on side 2
-- change: ALTER TABLE c ALTER estimated SET (n_distinct = 5)
-- finds: column public.c.estimated: option n_distinct: none on side 1, 5 on side 2
-- change: ALTER TABLE c ALTER "Odd ""name" SET DEFAULT 2
-- finds: column public.c."Odd ""name": default: 1 on side 1, 2 on side 2
CREATE TABLE generated (a int, b int GENERATED ALWAYS AS (a + 1) STORED);
-- change: ALTER TABLE generated DROP b, ADD b int GENERATED ALWAYS AS (a + 2) STORED
-- finds: column public.generated.b: generation: ((a + 1)) STORED on side 1, ((a + 2)) STORED on side 2
CREATE TABLE ordered (a int, b int);
-- change: ALTER TABLE ordered DROP a, ADD a int
-- finds: table public.ordered: column order: a, b on side 1, b, a on side 2

-- Constraints and indexes.
CREATE TABLE k (a int CONSTRAINT k_key PRIMARY KEY, b int CONSTRAINT k_check CHECK (b > 0), c int CONSTRAINT k_fk REFERENCES k,
                d int CONSTRAINT k_unique UNIQUE, e int CONSTRAINT k_valid CHECK (e > 0), f int CONSTRAINT k_action REFERENCES k,
                g int CONSTRAINT k_nested CHECK (g > 0 AND g < 9 OR g = 20));
-- change: ALTER TABLE k RENAME CONSTRAINT k_key TO k_pkey
-- finds: constraint public.k.k_key: renamed: it is k_pkey on side 2
-- change: ALTER TABLE k DROP CONSTRAINT k_check, ADD CONSTRAINT k_check CHECK (b > 1)
-- finds: constraint public.k.k_check: definition: CHECK ((b > 0)) on side 1, CHECK ((b > 1)) on side 2
-- change: ALTER TABLE k DROP CONSTRAINT k_fk
-- finds: constraint public.k.k_fk: missing on side 2
-- change: ALTER TABLE k DROP CONSTRAINT k_unique
-- finds: constraint public.k.k_unique: missing on side 2
-- change: ALTER TABLE k DROP CONSTRAINT k_valid, ADD CONSTRAINT k_valid CHECK (e > 0) NOT VALID
-- finds: constraint public.k.k_valid: validity: none on side 1, NOT VALID on side 2
-- change: ALTER TABLE k ALTER CONSTRAINT k_action DEFERRABLE
-- finds: constraint public.k.k_action: definition
-- change: ALTER TABLE k DROP CONSTRAINT k_nested, ADD CONSTRAINT k_nested CHECK (g > 0 AND (g < 9 OR g = 20))
-- finds: constraint public.k.k_nested: definition
CREATE TABLE unguarded (a int PRIMARY KEY, b int CONSTRAINT fk REFERENCES unguarded);
-- change: ALTER TABLE unguarded DISABLE TRIGGER ALL
-- finds: constraint public.unguarded.fk: enforcement: none on side 1, its triggers do not fire
CREATE TABLE i (a int, b int, c int, d int, e int, f int);
CREATE UNIQUE INDEX i_unique ON i (a); CREATE INDEX i_name ON i (b); CREATE INDEX i_partial ON i (c) WHERE c > 0;
CREATE INDEX i_valid ON i (d); CREATE INDEX i_clustered ON i (e); CREATE INDEX i_cast ON i ((f::int8));
-- change: DROP INDEX i_unique; CREATE INDEX i_unique ON i (a)
-- finds: index public.i_unique: uniqueness: UNIQUE on side 1, none on side 2
-- change: ALTER INDEX i_name RENAME TO i_other
-- finds: index public.i_name: renamed: it is public.i_other on side 2
-- change: DROP INDEX i_partial; CREATE INDEX i_partial ON i (c)
-- finds: index public.i_partial: definition: USING btree (c) WHERE (c > 0) on side 1, USING btree (c) on side 2
-- change: UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'i_valid'::regclass
-- finds: index public.i_valid: validity: none on side 1, INVALID on side 2
-- change: ALTER TABLE i CLUSTER ON i_clustered
-- finds: index public.i_clustered: clustering
-- change: DROP INDEX i_cast; CREATE INDEX i_cast ON i ((f::numeric))
-- finds: index public.i_cast: definition
CREATE STATISTICS sampled (ndistinct) ON a, b FROM i;
-- change: DROP STATISTICS sampled; CREATE STATISTICS sampled (ndistinct) ON a, c FROM i
-- finds: statistics_object public.sampled: definition

-- Sequences and views.
CREATE SEQUENCE stepped;
-- change: ALTER SEQUENCE stepped INCREMENT 2 CACHE 5 CYCLE
-- finds: sequence public.stepped: increment: 1 on side 1, 2 on side 2; cache: 1 on side 1, 5 on side 2; cycle: NO CYCLE
CREATE SEQUENCE limited;
-- change: ALTER SEQUENCE limited AS int MINVALUE 0 START 3
-- finds: sequence public.limited: type: bigint on side 1, integer on side 2; start: 1 on side 1, 3 on side 2; minimum: 1
CREATE SEQUENCE attached;
-- change: ALTER SEQUENCE attached OWNED BY i.a
-- finds: sequence public.attached: owned by: none on side 1, public.i.a on side 2
CREATE VIEW filtered AS SELECT a FROM i WHERE a > 0;
-- change: CREATE OR REPLACE VIEW filtered AS SELECT a FROM i WHERE a > 1
-- finds: view public.filtered: definition differs
CREATE VIEW joined AS SELECT x.a FROM i x JOIN i y ON x.b = y.b;
-- change: CREATE OR REPLACE VIEW joined AS SELECT y.a FROM i x JOIN i y ON x.b = y.b
-- finds: view public.joined: definition differs
CREATE VIEW dated AS SELECT '2020-01-01'::date < now() AS past;
-- change: CREATE OR REPLACE VIEW dated AS SELECT '2020-01-01'::text < now()::text AS past
-- finds: view public.dated: definition
CREATE VIEW halved AS SELECT extract(year from now())::int AS year, round(a / 2.0) AS half, (a::numeric / b)::text AS share FROM i;
-- change: CREATE OR REPLACE VIEW halved AS SELECT extract(year from now())::int AS year, round(a / 2.0) AS half, (a / b)::text AS share FROM i
-- finds: view public.halved: definition differs
CREATE VIEW unsure AS SELECT EXISTS (SELECT 1 AS a) AS found;
-- change: CREATE OR REPLACE VIEW unsure AS SELECT EXISTS (SELECT 1 AS b) AS found
-- finds: undecided view public.unsure: definition
CREATE VIEW widened AS SELECT 1 AS a;
-- change: CREATE OR REPLACE VIEW widened AS SELECT 1 AS a, 2 AS b
-- finds: view public.widened: definition differs; column names: a on side 1, a, b on side 2
CREATE VIEW barred WITH (security_barrier) AS SELECT 1 AS a;
-- change: ALTER VIEW barred RESET (security_barrier)
-- finds: view public.barred: option security_barrier: true on side 1, none on side 2
CREATE MATERIALIZED VIEW kept AS SELECT 1 AS a;
-- change: DROP MATERIALIZED VIEW kept; CREATE MATERIALIZED VIEW kept AS SELECT 1 AS a, 2 AS b
-- finds: materialized_view public.kept: definition differs

-- What prints nearly as another version or a restore would print the same thing.
CREATE TABLE alike (a int, b int, "true" bool CONSTRAINT quoted CHECK ("true"), day date);
-- change: ALTER TABLE alike DROP CONSTRAINT quoted, ADD CONSTRAINT quoted CHECK (true)
-- finds: constraint public.alike.quoted: definition
CREATE VIEW rolled AS SELECT count(*) FROM alike GROUP BY ROLLUP (a, b);
-- change: CREATE OR REPLACE VIEW rolled AS SELECT count(*) FROM alike GROUP BY ROLLUP ((a, b))
-- finds: view public.rolled: definition differs
CREATE VIEW gathered AS SELECT ARRAY(SELECT a FROM alike)::text[] AS list;
-- change: CREATE OR REPLACE VIEW gathered AS SELECT ARRAY[(SELECT a FROM alike)::text] AS list
-- finds: view public.gathered: definition differs
CREATE VIEW merged AS SELECT x.a FROM alike x FULL JOIN alike y USING (a);
-- change: CREATE OR REPLACE VIEW merged AS SELECT a FROM alike x FULL JOIN alike y USING (a)
-- finds: view public.merged: definition differs
ALTER TABLE alike ADD CONSTRAINT divided CHECK ((extract(day from day)::int / a::numeric)::text <> '');
-- change: ALTER TABLE alike DROP CONSTRAINT divided, ADD CONSTRAINT divided CHECK ((extract(day from day)::int / a)::text <> '')
-- finds: constraint public.alike.divided: definition
CREATE VIEW rounded AS SELECT round(date_part('epoch', day)::numeric)::text AS seconds FROM alike;
-- change: CREATE OR REPLACE VIEW rounded AS SELECT round(date_part('epoch', day))::text AS seconds FROM alike
-- finds: view public.rounded: definition differs

-- What a child has by itself, as well as from its parent.
CREATE TABLE elder (a int CONSTRAINT c CHECK (a > 0)); CREATE TABLE younger (a int CONSTRAINT c CHECK (a > 0)) INHERITS (elder);
-- change: DROP TABLE younger; CREATE TABLE younger () INHERITS (elder)
-- finds: column public.younger.a: declaration: its own as well as inherited on side 1, none on side 2
-- finds: constraint public.younger.c: declaration: its own as well as inherited on side 1, none on side 2
CREATE TABLE loose (a int) PARTITION BY LIST (a); CREATE TABLE loose_1 PARTITION OF loose FOR VALUES IN (1);
CREATE TABLE loose_2 PARTITION OF loose DEFAULT; CREATE INDEX loose_a ON ONLY loose (a); CREATE INDEX loose_1_a ON loose_1 (a);
-- change: ALTER INDEX loose_a ATTACH PARTITION loose_1_a
-- finds: index public.loose_a: partitions without it: public.loose_1, public.loose_2 on side 1, public.loose_2 on side 2
CREATE TABLE supplied (a int) PARTITION BY LIST (a); ALTER EXTENSION plpgsql ADD TABLE supplied;
-- change: CREATE TABLE supplied_1 PARTITION OF supplied DEFAULT
-- finds: table public.supplied_1: exists only on side 2

-- Routines.
CREATE FUNCTION bodied() RETURNS int LANGUAGE sql AS E'-- one\nSELECT 1';
-- change: CREATE OR REPLACE FUNCTION bodied() RETURNS int LANGUAGE sql AS E'-- one\nSELECT 2'
-- finds: function public.bodied(): body differs
CREATE FUNCTION marked(int) RETURNS int LANGUAGE sql AS 'SELECT 1';
-- change: ALTER FUNCTION marked STABLE SECURITY DEFINER PARALLEL SAFE COST 5 STRICT LEAKPROOF SET work_mem = '1MB'
-- finds: function public.marked(integer): volatility: VOLATILE on side 1, STABLE on side 2; security: INVOKER on side 1, DEFINER on side 2; parallel: UNSAFE on side 1, SAFE on side 2; cost: 100 on side 1, 5 on side 2; strictness: none on side 1, STRICT on side 2; leakproofness: none on side 1, LEAKPROOF on side 2; setting work_mem
CREATE FUNCTION resulting() RETURNS int LANGUAGE sql AS 'SELECT NULL::int WHERE false';
-- change: DROP FUNCTION resulting; CREATE FUNCTION resulting() RETURNS SETOF int LANGUAGE sql AS 'SELECT NULL::int WHERE false'
-- finds: function public.resulting(): result: integer on side 1, SETOF integer on side 2
CREATE PROCEDURE argued(a int DEFAULT 1) LANGUAGE sql AS 'SELECT 1';
-- change: CREATE OR REPLACE PROCEDURE argued(a int DEFAULT 2) LANGUAGE sql AS 'SELECT 1'
-- finds: procedure public.argued(integer): arguments: a integer DEFAULT 1 on side 1, a integer DEFAULT 2 on side 2
CREATE AGGREGATE total(int) (sfunc = int4pl, stype = int, initcond = '0');
-- change: CREATE OR REPLACE AGGREGATE total(int) (sfunc = int4mi, stype = int)
-- finds: aggregate public.total(integer): sfunc: int4pl on side 1, int4mi on side 2; initcond: '0' on side 1, none

-- Triggers, rules and policies.
CREATE TABLE g (a int);
CREATE TRIGGER timed BEFORE INSERT ON g FOR EACH ROW EXECUTE FUNCTION pass();
-- change: DROP TRIGGER timed ON g; CREATE TRIGGER timed AFTER INSERT ON g FOR EACH ROW EXECUTE FUNCTION pass()
-- finds: trigger public.g.timed: definition
CREATE TRIGGER enabled BEFORE INSERT ON g FOR EACH ROW EXECUTE FUNCTION pass();
-- change: ALTER TABLE g ENABLE ALWAYS TRIGGER enabled
-- finds: trigger public.g.enabled: firing: ENABLE on side 1, ENABLE ALWAYS on side 2
CREATE RULE ruled AS ON UPDATE TO g DO INSTEAD NOTHING; CREATE RULE idle AS ON DELETE TO g DO INSTEAD NOTHING;
-- change: CREATE OR REPLACE RULE ruled AS ON UPDATE TO g DO ALSO NOTIFY g
-- finds: rule public.g.ruled: definition
-- change: ALTER TABLE g DISABLE RULE idle
-- finds: rule public.g.idle: firing
CREATE POLICY seen ON g USING (a > 0); CREATE POLICY shared ON g TO app, other; CREATE POLICY written ON g FOR INSERT WITH CHECK (a > 0);
-- change: ALTER POLICY seen ON g USING (a > 1)
-- finds: policy public.g.seen: using: (a > 0) on side 1, (a > 1) on side 2
-- change: ALTER POLICY shared ON g TO app
-- finds: policy public.g.shared: roles: app, other on side 1, app on side 2
-- change: DROP POLICY written ON g; CREATE POLICY written ON g AS RESTRICTIVE FOR UPDATE WITH CHECK (a > 1)
-- finds: policy public.g.written: mode: PERMISSIVE on side 1, RESTRICTIVE on side 2; command: INSERT on side 1, UPDATE on side 2; with check
CREATE EVENT TRIGGER logged ON ddl_command_end WHEN TAG IN ('CREATE SERVER') EXECUTE FUNCTION on_ddl();
-- change: ALTER EVENT TRIGGER logged DISABLE
-- finds: event_trigger logged: firing

-- Types, and what works on them.
CREATE TYPE mood AS ENUM ('new', 'it''s', 'paid', 'sent');
-- change: DROP TYPE mood; CREATE TYPE mood AS ENUM ('paid')
-- finds: type public.mood: labels: 'new', 'it''s', 'paid', 'sent' on side 1, 'paid' on side 2
CREATE TYPE pair AS (a int, b int);
-- change: ALTER TYPE pair ALTER ATTRIBUTE b TYPE text
-- finds: column public.pair.b: type: integer on side 1, text on side 2
CREATE TYPE span AS RANGE (subtype = float8);
-- change: DROP TYPE span; CREATE TYPE span AS RANGE (subtype = float8, subtype_diff = float8mi)
-- finds: type public.span: subtype_diff: - on side 1, float8mi on side 2
CREATE DOMAIN price AS int DEFAULT 1 CONSTRAINT positive CHECK (VALUE > 0);
-- change: ALTER DOMAIN price SET NOT NULL; ALTER DOMAIN price DROP DEFAULT
-- finds: domain public.price: default: 1 on side 1, none on side 2; nullability
-- change: ALTER DOMAIN price DROP CONSTRAINT positive
-- finds: constraint public.price.positive: missing on side 2
CREATE EXTENSION citext;
-- change: DROP EXTENSION citext
-- finds: extension citext: missing on side 2
CREATE COLLATION sorted (locale = 'C');
-- change: DROP COLLATION sorted; CREATE COLLATION sorted (locale = 'POSIX')
-- finds: collation public.sorted: locale: C on side 1, POSIX on side 2
CREATE COLLATION folded (provider = icu, locale = '@colStrength=primary;colNumeric=yes');
-- change: DROP COLLATION folded; CREATE COLLATION folded (provider = icu, locale = '@colStrength=primary;colNumeric=no')
-- finds: collation public.folded: ICU locale:
CREATE CONVERSION latin FOR 'LATIN1' TO 'UTF8' FROM iso8859_1_to_utf8;
-- change: DROP CONVERSION latin
-- finds: conversion public.latin: missing on side 2
CREATE CAST (shape AS text) WITH INOUT;
-- change: DROP CAST (shape AS text); CREATE CAST (shape AS text) WITH INOUT AS IMPLICIT
-- finds: cast (public.shape AS text): context: none on side 1, AS IMPLICIT on side 2
CREATE OPERATOR === (leftarg = int, rightarg = int, function = same);
-- change: ALTER OPERATOR === (int, int) SET (restrict = eqsel)
-- finds: operator public.===(integer,integer): restrict: - on side 1, eqsel on side 2
CREATE OPERATOR CLASS hashed FOR TYPE int USING hash AS OPERATOR 1 =, FUNCTION 1 hashint4(int);
-- change: DROP OPERATOR FAMILY hashed USING hash
-- finds: operator_class public.hashed USING hash: missing on side 2
CREATE OPERATOR FAMILY loose USING hash;
-- change: ALTER OPERATOR FAMILY loose USING hash ADD OPERATOR 1 = (int, int)
-- finds: operator_family public.loose USING hash: operator 1 (integer, integer): none on side 1
CREATE TEXT SEARCH CONFIGURATION words (COPY = simple); CREATE TEXT SEARCH DICTIONARY words (template = simple);
-- change: ALTER TEXT SEARCH CONFIGURATION words ALTER MAPPING FOR email WITH english_stem
-- finds: text_search public.words: mapping for email: simple on side 1, english_stem on side 2
-- change: ALTER TEXT SEARCH DICTIONARY words (stopwords = english)
-- finds: text_search public.words: property options
CREATE ACCESS METHOD pile TYPE TABLE HANDLER heap_tableam_handler;
-- change: DROP ACCESS METHOD pile
-- finds: access_method pile: missing on side 2
CREATE FUNCTION script_handler() RETURNS language_handler LANGUAGE c AS '$libdir/plpgsql', 'plpgsql_call_handler';
CREATE LANGUAGE scripted HANDLER script_handler;
-- change: CREATE OR REPLACE TRUSTED LANGUAGE scripted HANDLER script_handler
-- finds: language scripted: trusted: false on side 1, true on side 2
CREATE TRANSFORM FOR int LANGUAGE scripted (TO SQL WITH FUNCTION int4recv(internal));
-- change: DROP TRANSFORM FOR int LANGUAGE scripted
-- finds: transform FOR integer LANGUAGE scripted: missing on side 2

-- Foreign data. The wrapper has no handler, so nothing connects anywhere.
CREATE FOREIGN DATA WRAPPER wrapper OPTIONS (token 'secret-1'); CREATE SERVER far FOREIGN DATA WRAPPER wrapper OPTIONS (dbname 'a');
CREATE USER MAPPING FOR app SERVER far OPTIONS (password 'secret-2'); CREATE FOREIGN TABLE remote (a int) SERVER far OPTIONS (table_name 'a');
-- change: ALTER FOREIGN DATA WRAPPER wrapper OPTIONS (DROP token)
-- finds: foreign_data_wrapper wrapper: foreign option token: (hidden) on side 1, none on side 2
-- change: ALTER SERVER far OPTIONS (SET dbname 'b')
-- finds: foreign_server far: foreign option dbname: a on side 1, b on side 2
-- change: ALTER USER MAPPING FOR app SERVER far OPTIONS (SET password 'secret-3')
-- finds: user_mapping far FOR app: foreign option password differs
-- change: CREATE USER MAPPING FOR PUBLIC SERVER far OPTIONS (password 'secret-4')
-- finds: user_mapping far FOR PUBLIC: exists only on side 2
-- change: ALTER FOREIGN TABLE remote OPTIONS (SET table_name 'b')
-- finds: foreign_table public.remote: foreign option table_name

-- Comments, owners and privileges.
CREATE TABLE noted (a int); COMMENT ON TABLE noted IS 'one'; COMMENT ON COLUMN noted.a IS 'it''s a';
-- change: COMMENT ON TABLE noted IS 'two'
-- finds: comment public.noted: text: one on side 1, two on side 2
-- change: COMMENT ON COLUMN noted.a IS NULL
-- finds: comment public.noted.a: missing on side 2
-- change: COMMENT ON TRIGGER timed ON g IS 'new'
-- finds: comment public.g.timed: exists only on side 2
INSERT INTO pg_seclabel VALUES ('noted'::regclass, 'pg_class'::regclass, 1, 'masking', 'hide');
-- change: UPDATE pg_seclabel SET label = 'show'
-- finds: security_label public.noted.a FOR masking: text: hide on side 1, show on side 2
CREATE TABLE owned (a serial PRIMARY KEY); GRANT SELECT ON owned TO app;
-- change: ALTER TABLE owned OWNER TO other
-- finds: owner public.owned: owner: postgres on side 1, other on side 2
CREATE TABLE granted (a int, b int); GRANT SELECT, INSERT ON granted TO app; GRANT UPDATE (b) ON granted TO app WITH GRANT OPTION;
-- change: REVOKE INSERT ON granted FROM app
-- finds: grant public.granted: privileges of app: INSERT, SELECT on side 1, SELECT on side 2
-- change: REVOKE GRANT OPTION FOR UPDATE (b) ON granted FROM app
-- finds: grant public.granted.b: privileges of app: UPDATE WITH GRANT OPTION on side 1, UPDATE on side 2
-- change: REVOKE EXECUTE ON FUNCTION same FROM PUBLIC
-- finds: grant public.same(integer, integer): privileges of PUBLIC: EXECUTE on side 1, none on side 2
-- change: GRANT CREATE ON SCHEMA public TO app
-- finds: grant public: privileges of app: none on side 1, CREATE on side 2
-- change: GRANT SELECT ON pg_statistic TO other
-- finds: grant pg_catalog.pg_statistic: privileges of other: none on side 1, SELECT on side 2
ALTER DEFAULT PRIVILEGES FOR ROLE other IN SCHEMA public GRANT SELECT ON TABLES TO app;
-- change: ALTER DEFAULT PRIVILEGES FOR ROLE other IN SCHEMA public REVOKE SELECT ON TABLES FROM app
-- finds: default_privilege FOR ROLE other IN SCHEMA public ON TABLES: privileges of app: SELECT on side 1, none on side 2

CREATE SCHEMA "user"; CREATE ROLE "order"; CREATE TABLE "user"."table" ("select" int); GRANT SELECT ("select") ON "user"."table" TO "order";
CREATE POLICY "all" ON "user"."table";
-- change: REVOKE SELECT ("select") ON "user"."table" FROM "order"
-- finds: grant user.table.select: privileges of order: SELECT on side 1, none on side 2
-- change: DROP POLICY "all" ON "user"."table"
-- finds: policy user.table.all: missing on side 2

-- Roles.
CREATE ROLE leaver LOGIN IN ROLE app; ALTER ROLE leaver SET work_mem = '1MB'; CREATE ROLE member IN ROLE app; CREATE ROLE admin IN ROLE app;
-- change: DROP ROLE leaver
-- finds: role leaver: missing on side 2
-- change: ALTER ROLE member LOGIN CREATEDB CONNECTION LIMIT 3
-- finds: role member: createdb: NOCREATEDB on side 1, CREATEDB on side 2; login: NOLOGIN on side 1, LOGIN on side 2; connection limit
-- change: REVOKE app FROM member
-- finds: membership member IN ROLE app: missing on side 2
-- change: GRANT app TO admin WITH ADMIN OPTION
-- finds: membership admin IN ROLE app: admin option: false on side 1, true on side 2
ALTER ROLE admin SET work_mem = '1MB'; ALTER ROLE admin SET api.key = 'secret-5';
-- change: ALTER ROLE admin SET work_mem = '2MB'
-- finds: setting admin SET work_mem: value of work_mem: 1MB on side 1, 2MB on side 2
-- change: ALTER ROLE admin RESET api.key
-- finds: setting admin SET api.key: missing on side 2

-- As changes.sql, for what not every version has.
CREATE TABLE t (packed text COMPRESSION pglz, named int CONSTRAINT one NOT NULL, valid int, a int, twice int GENERATED ALWAYS AS (a * 2) STORED);
ALTER TABLE t ADD CONSTRAINT valid NOT NULL valid, ADD CONSTRAINT enforced CHECK (a > 0);
-- change: ALTER TABLE t ALTER packed SET COMPRESSION default
-- finds: column public.t.packed: compression: pglz on side 1, none on side 2
-- change: ALTER TABLE t RENAME CONSTRAINT one TO two
-- finds: column public.t.named: name of NOT NULL: one on side 1, two on side 2
-- change: ALTER TABLE t DROP CONSTRAINT valid, ADD CONSTRAINT valid NOT NULL valid NOT VALID
-- finds: column public.t.valid: nullability: NOT NULL on side 1, NOT NULL NOT VALID on side 2
-- change: ALTER TABLE t DROP twice, ADD twice int GENERATED ALWAYS AS (a * 2) VIRTUAL
-- finds: column public.t.twice: generation: ((a * 2)) STORED on side 1, ((a * 2)) VIRTUAL on side 2
-- change: ALTER TABLE t DROP CONSTRAINT enforced, ADD CONSTRAINT enforced CHECK (a > 0) NOT ENFORCED
-- finds: constraint public.t.enforced: definition
-- change: GRANT MAINTAIN ON t TO PUBLIC
-- finds: grant public.t: privileges of PUBLIC: none on side 1, MAINTAIN on side 2
CREATE STATISTICS s ON (a + 1) FROM t;
-- change: ALTER STATISTICS s SET STATISTICS 7
-- finds: statistics_object public.s: statistics target: none on side 1, 7 on side 2
CREATE FUNCTION f() RETURNS int RETURN 1;
-- change: CREATE OR REPLACE FUNCTION f() RETURNS int RETURN 2
-- finds: function public.f(): definition: RETURN 1 on side 1, RETURN 2 on side 2
CREATE ACCESS METHOD pile TYPE TABLE HANDLER heap_tableam_handler; CREATE TABLE stored (a int); CREATE TABLE placed (a int);
SET allow_in_place_tablespaces = on; CREATE TABLESPACE near LOCATION '';
-- change: ALTER TABLE stored SET ACCESS METHOD pile
-- finds: table public.stored: access method: none on side 1, pile on side 2
-- change: ALTER TABLE placed SET TABLESPACE near
-- finds: table public.placed: tablespace: none on side 1, near on side 2
CREATE ROLE app; CREATE ROLE member IN ROLE app;
-- change: GRANT app TO member WITH INHERIT false, SET false
-- finds: membership member IN ROLE app: inherit option: none on side 1, false on side 2; set option
-- change: GRANT SET ON PARAMETER work_mem TO app
-- finds: grant work_mem: privileges of app: none on side 1, SET on side 2

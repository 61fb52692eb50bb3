package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Undone;
import io.pgcmp.repair.Written;
import io.pgcmp.testdata.Proxy;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks, triggers and inheritance that side 2 has of its own. */
class SideEffectsTest extends WithSides {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t ADD CHECK (v LIKE 'v%') NOT VALID",
                "CREATE DOMAIN d text; ALTER TABLE t ALTER v TYPE d; ALTER DOMAIN d ADD CHECK (VALUE LIKE 'v%') NOT VALID",
                """
                CREATE FUNCTION ok(text) RETURNS bool LANGUAGE sql AS 'SELECT true'; ALTER TABLE t ADD CHECK (ok(v));
                CREATE OR REPLACE FUNCTION ok(text) RETURNS bool LANGUAGE sql AS $$SELECT $1 LIKE 'v%'$$"""
            })
    void aRowThatUndoCouldNotPutBackStays(String check) {
        pair.given(TABLE, DRIFT + "UPDATE t SET v = 'valid' WHERE id = 3;" + check);
        List<String> before = pair.side2();

        Repairing.Done done = pair.apply();

        assertThat(done.written()).isEqualTo(new Written(1, 1, 0));
        assertThat(done.remaining().notes().toString()).contains("2 rows not repaired", "undo could not put");
        assertThat(pair.undo(done.file()).leftAlone()).isZero();
        assertThat(pair.side2()).isEqualTo(before);
    }

    @Test
    void anUntouchedValueMayFailItsDomainsCheck() {
        pair.given(TABLE, """
                CREATE DOMAIN d int; ALTER TABLE t ADD own d DEFAULT -1; UPDATE t SET v = 'drift' WHERE id < 3;
                ALTER DOMAIN d ADD CHECK (VALUE > 0) NOT VALID""");
        assertThat(pair.roundTrip(pair.request()).written()).isEqualTo(new Written(0, 2, 0));
    }

    @Test
    void undoWaitsForASlowTrigger() {
        pair.given(TABLE, "DELETE FROM t WHERE id = 2");
        List<String> before = pair.side2();
        Repairing.Done done = pair.apply();
        sides.side2().execute("""
                CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(3.2); RETURN OLD; END';
                CREATE TRIGGER slow BEFORE DELETE ON t FOR EACH ROW EXECUTE FUNCTION slow();
                ALTER TABLE t ENABLE ALWAYS TRIGGER slow""");
        Request request = Request.EMPTY
                .with(Options.DSN2, sides.side2().dsn())
                .with(RepairOptions.APPLY)
                .with(Options.NET_TIMEOUT, "1s")
                .with(Options.LOCK_TIMEOUT, "1s");

        assertThat(Pgcmp.undo(done.file(), request, pair.listener).leftAlone()).isZero();
        assertThat(pair.side2()).isEqualTo(before);
    }

    /** The last cut is aimed at the answer to the commit; the number of bytes varies a little from run to run. */
    @Test
    void undoCountsEachRowOnceWhereverItsConnectionIsLost() {
        pair.given(TABLE, DRIFT);
        List<String> before = pair.side2();
        try (Proxy proxy = Proxy.start(sides.side2().server())) {
            pair.undo(pair.apply().file(), proxy.dsn(sides.side2()));
            long bytes = proxy.bytes();
            for (long beforeTheEnd : List.of(1500, 300, 15)) {
                Repairing.Done done = pair.apply();
                proxy.cutNext(bytes - beforeTheEnd);
                Undone undone = pair.undo(done.file(), proxy.dsn(sides.side2()));
                assertThat(undone.leftAlone()).isZero();
                assertThat(Repairing.total(undone.written()).total())
                        .isEqualTo(done.written().total());
                assertThat(pair.side2()).isEqualTo(before);
            }
        }
        assertThat(pair.notices).anyMatch(notice -> notice.startsWith("retrying the undo"));
    }

    @Test
    void undoReplacesASilentConnection() {
        pair.given(TABLE, DRIFT);
        List<String> before = pair.side2();
        Repairing.Done done = pair.apply();
        try (Proxy proxy = Proxy.start(sides.side2().server())) {
            proxy.silenceNext(3000);
            Request request = Request.EMPTY
                    .with(Options.DSN2, proxy.dsn(sides.side2()))
                    .with(RepairOptions.APPLY)
                    .with(Options.NET_TIMEOUT, "1s");
            Undone undone = Pgcmp.undo(done.file(), request, pair.listener);
            assertThat(Repairing.total(undone.written()).total())
                    .isEqualTo(done.written().total());
            assertThat(pair.notices).contains("retrying the undo: side 2 has been silent for 1 s");
        }
        assertThat(pair.side2()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ALWAYS", "REPLICA"})
    void aStatementTriggerNeverFires(String mode) {
        pair.given(TABLE, DRIFT + """
                CREATE TABLE fired (); CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql
                  AS 'BEGIN INSERT INTO public.fired DEFAULT VALUES; RETURN NULL; END';
                CREATE TRIGGER tell AFTER UPDATE ON t EXECUTE FUNCTION tell();
                ALTER TABLE t ENABLE %s TRIGGER tell""".formatted(mode));
        List<String> before = pair.side2();

        assertThat(pair.apply("--table", "t").remaining().errors().toString()).contains("DISABLE TRIGGER \"tell\"");
        assertThat(pair.script(pair.request("--table", "t")).written()).isEqualTo(Written.NONE);
        assertThat(pair.side2()).isEqualTo(before);

        sides.side2().execute("ALTER TABLE t ENABLE TRIGGER tell");
        pair.mends("--table", "t");
        assertThat(sides.side2().value("SELECT count(*) FROM fired")).isEqualTo("0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t ADD CHECK (outer_ok(v))",
                "CREATE DOMAIN d text CHECK (outer_ok(VALUE)); ALTER TABLE t ALTER v TYPE d",
                "ALTER TABLE t ADD own bool GENERATED ALWAYS AS (outer_ok(v)) STORED"
            })
    void aFunctionMayUseABareName(String use) {
        pair.given(TABLE, DRIFT + """
                CREATE FUNCTION inner_ok(text) RETURNS bool IMMUTABLE LANGUAGE sql AS 'SELECT true';
                CREATE FUNCTION outer_ok(text) RETURNS bool IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN inner_ok($1); END';
                """ + use);
        assertThat(pair.roundTrip(pair.request()).written()).isEqualTo(new Written(1, 1, 1));
    }

    @Test
    void eachRowIsBlamedOnItsOwnConstraint() {
        pair.given(TABLE, """
                DELETE FROM t WHERE id < 4;
                ALTER TABLE t ADD CONSTRAINT not_one CHECK (id <> 1), ADD CONSTRAINT not_two CHECK (id NOT IN (2, 3))""");
        Repairing.Done done = pair.apply();

        assertThat(done.remaining().status()).isNotEqualTo(Status.MATCH);
        assertThat(done.remaining().notes())
                .anyMatch(note -> note.contains("1 row not") && note.contains("not_one"))
                .anyMatch(note -> note.contains("2 rows not") && note.contains("not_two"));
    }

    @Test
    void theComparisonsNotesOutlastItsDifferences() {
        pair.given(TABLE + "ALTER TABLE t DROP CONSTRAINT t_pkey", DRIFT + "ALTER TABLE t ADD own int");
        Repairing.Done done = pair.apply();

        assertThat(done.written().total()).isPositive();
        assertThat(done.remaining().notes())
                .isNotEmpty()
                .isEqualTo(Comparing.compare(pair.request()).notes());
    }

    @Test
    void undoLeavesInheritanceChildrenAlone() {
        pair.given(TABLE, "DELETE FROM t WHERE id = 2");
        Repairing.Done done = pair.apply();
        sides.side2().execute("CREATE TABLE child () INHERITS (t); INSERT INTO child VALUES (2, 'v2')");

        assertThat(pair.undo(done.file()).leftAlone()).isZero();
        assertThat(pair.side2()).contains("child (2,v2)").doesNotContain("t (2,v2)");
    }
}

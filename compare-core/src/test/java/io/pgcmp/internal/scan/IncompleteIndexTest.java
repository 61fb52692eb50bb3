package io.pgcmp.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Sides;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Side 2 has a row that its index lacks, so reading by key finds the tables equal. */
class IncompleteIndexTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "--method blocks --filter k>0",
                "--method blocks --max-rate 1GB",
                "--method blocks --max-snapshot 1ms",
                "--method digest --max-snapshot 1ms"
            })
    void itIsAnErrorHoweverTheTableIsRead(String options) {
        String[] arguments = ("--table t --rows 100 " + options).split(" ");
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TABLE t (k int PRIMARY KEY); INSERT INTO t SELECT generate_series(1, 5000); ANALYZE t");
            assertThat(Comparing.compare(sides, arguments).status()).isEqualTo(Status.MATCH);
            insertPastIndex(sides, "VALUES (9999)");
            assertThat(Comparing.compare(sides, arguments).errors())
                    .singleElement()
                    .asString()
                    .contains("REINDEX");
        }
    }

    /** For so many hinted keys a scan and the index cost about the same, so two queries for them can be planned differently. */
    @Test
    void theDigestReportsSuchRowsWhateverThePlannerChooses() {
        try (Sides sides = Sides.create()) {
            sides.both("""
                    CREATE TABLE t (k int8 PRIMARY KEY, v int) WITH (autovacuum_enabled = off);
                    INSERT INTO t SELECT i, i FROM generate_series(1, 20000) i; ANALYZE t""");
            insertPastIndex(sides, "SELECT 20000 + i, 0 FROM generate_series(1, 110) i");
            for (int run = 0; run < 4; run++) { // How many keys are hinted depends on each run's seeds.
                assertThat(Comparing.compare(sides, "--table", "t").counts())
                        .isEqualTo(new Counts(20_000, 20_110, 0, 0, 110, 0));
            }
        }
    }

    /** The key of side 2 is a text, so that no method reads by ranges of keys. With {@code u}, {@code t} is digested in a batch. */
    @Test
    void anIndexThatHasEveryComparedColumnDoesNotStandInForTheHeap() {
        try (Sides sides = Sides.create()) {
            String tables = """
                    CREATE TABLE t (k %s PRIMARY KEY, v text); CREATE TABLE u (k int PRIMARY KEY);
                    INSERT INTO t SELECT i, repeat('x', 1000) FROM generate_series(1, 200) i""";
            sides.side1().execute(tables.formatted("int"));
            sides.side2().execute(tables.formatted("text"));
            insertPastIndex(sides, "VALUES (9999)");
            sides.both("VACUUM ANALYZE t");
            for (String options : List.of("--method digest", "--method blocks", "--table u")) {
                assertThat(Comparing.compare(sides, ("--table t --columns k " + options).split(" "))
                                .counts())
                        .as(options)
                        .isEqualTo(new Counts(200, 201, 0, 0, 1, 0));
            }
        }
    }

    private static void insertPastIndex(Sides sides, String rows) {
        String ready = "UPDATE pg_index SET indisready = %s WHERE indrelid = 't'::regclass";
        sides.side2().execute(ready.formatted(false));
        sides.side2().execute("INSERT INTO t " + rows);
        sides.side2().execute(ready.formatted(true));
    }
}

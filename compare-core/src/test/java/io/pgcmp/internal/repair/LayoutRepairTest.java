package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.repair.Written;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sides whose partitions and inheritance children differ, or change. */
class LayoutRepairTest extends WithSides {
    private static final String PARTITIONS = """
            CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id);
            CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (50); CREATE TABLE t2 PARTITION OF t DEFAULT;""";

    @Test
    void mendsPartitionsFromInheritanceChildren() {
        sides.side1().execute("""
                CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE t1 () INHERITS (t); CREATE TABLE t2 () INHERITS (t);
                INSERT INTO t1 VALUES (1), (60); INSERT INTO t2 VALUES (51)""");
        sides.side2().execute(PARTITIONS + "INSERT INTO t VALUES (1), (60), (70)");
        assertThat(pair.apply("--table", "t").written()).isEqualTo(new Written(1, 0, 1));
        assertThat(Comparing.compare(sides, "--all").status()).isEqualTo(Status.MATCH);
    }

    @Test
    void mendsAndUndoesAParentBesideItsChildWithTheSameKey() {
        pair.given(
                        """
                CREATE TABLE t (id int PRIMARY KEY, v int); CREATE TABLE child (PRIMARY KEY (id)) INHERITS (t);
                INSERT INTO t VALUES (1, 1), (2, 2); INSERT INTO child VALUES (1, 0), (2, 2), (3, 3)""",
                        "UPDATE ONLY t SET v = 0 WHERE id = 1; DELETE FROM ONLY t WHERE id = 2; INSERT INTO t VALUES (3, 3)")
                .mends();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE apart () INHERITS (t); INSERT INTO apart VALUES (4, pg_backend_pid())",
                "CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w; CREATE FOREIGN TABLE apart () INHERITS (t) SERVER s"
            })
    void repairsAnInheritanceTreeButForAnExcludedChild(String child) {
        sides.both("CREATE TABLE t (id int PRIMARY KEY, v int); CREATE TABLE child () INHERITS (t); " + child);
        sides.side1().execute("INSERT INTO t VALUES (1, 1), (2, 2); INSERT INTO child VALUES (3, 3)");
        sides.side2().execute("INSERT INTO t VALUES (2, 0), (4, 0)");
        Repairing.Done done = pair.apply("--table", "t", "--exclude-table", "apart");
        assertThat(done.written()).isEqualTo(new Written(2, 1, 1));
        assertThat(
                        sides.side2()
                                .value(
                                        "SELECT string_agg(id || '=' || v, ' ' ORDER BY id) FROM (TABLE ONLY t UNION ALL TABLE child) rows"))
                .isEqualTo("1=1 2=2 3=3");
        assertThat(sides.side2().value("SELECT id FROM child")).isEqualTo("3");
        assertThat(Repairing.total(pair.undo(done.file()).written()).total()).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void neitherDeletesNorDoublesTheRowsOfADetachedPartition(int side) {
        sides.both(PARTITIONS + "INSERT INTO t VALUES (1), (51)");
        (side == 1 ? sides.side1() : sides.side2()).execute("ALTER TABLE t DETACH PARTITION t1");
        List<String> before = pair.side2();
        var refused = pair.apply("--table", "t").remaining();
        assertThat(refused.status()).isEqualTo(Status.ERROR);
        assertThat(refused.tables().get(0).error())
                .contains("Table \"public.t1\" is a partition of \"public.t\" on side " + (3 - side)
                        + " only, so a repair");
        assertThat(pair.apply().remaining().status()).isEqualTo(Status.DIFFERENT);
        assertThat(pair.side2()).isEqualTo(before);
    }

    @Test
    void seesAPartitionDetachedDuringTheRun() {
        sides.both(PARTITIONS + "INSERT INTO t VALUES (1), (51); CREATE PUBLICATION pub FOR TABLE t");
        assertThat(statusAfter("ALTER TABLE t DETACH PARTITION t1", "--publication", "pub"))
                .isEqualTo(Status.ERROR);
    }

    @Test
    void seesAChildAddedDuringTheRun() {
        sides.both(TABLE);
        assertThat(statusAfter("CREATE TABLE child () INHERITS (t); INSERT INTO child VALUES (99)", "--table", "t"))
                .isEqualTo(Status.DIFFERENT);
    }

    /** Alters side 2 between the survey and the comparison. */
    private Status statusAfter(String sql, String... arguments) {
        Request request = Comparing.request(sides, arguments);
        try (TempFile scratch = new TempFile()) {
            Result result = ComparisonRun.open(request, Listener.NONE, scratch, comparison -> {
                sides.side2().execute(sql);
                return comparison.compare(done -> {});
            });
            return result.status();
        }
    }
}

package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Written;
import io.pgcmp.testdata.Database;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Unique indexes that the server does not enforce for the apply worker, or no longer can. */
class ConstraintsTest extends WithSides {
    private static final String REPLICA = "SET session_replication_role = replica;";

    @Test
    void oneOfTwoCopiesUnderADeferrableKeyIsDeleted() {
        pair.given(
                "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE, v text); INSERT INTO t VALUES (1, 'a')",
                REPLICA + "INSERT INTO t VALUES (1, 'a')");
        assertThat(pair.apply().written()).isEqualTo(new Written(0, 0, 1));
        assertThat(pair.side2()).containsExactly("t (1,a)");
    }

    @Test
    void copiesUnderACorruptIndexStay() {
        pair.given("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a')", """
                UPDATE pg_index SET indisunique = false WHERE indrelid = 't'::regclass; COMMIT;
                INSERT INTO t VALUES (1, 'a');
                UPDATE pg_index SET indisunique = true WHERE indrelid = 't'::regclass""");

        assertThat(pair.script(pair.request()).written()).isEqualTo(Written.NONE);
        assertThat(pair.apply().remaining().notes().toString()).contains("is corrupt");
        assertThat(pair.side2()).containsExactly("t (1,a)", "t (1,a)");
    }

    /** A join would stop at the first row of each key, which is the one that is equal. */
    @Test
    void aSecondRowUnderACorruptIndexIsFoundAndDeleted() {
        pair.given(
                "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT generate_series(1, 20000), 'a'",
                """
                UPDATE pg_index SET indisunique = false WHERE indrelid = 't'::regclass; COMMIT;
                INSERT INTO t VALUES (7, 'b');
                UPDATE pg_index SET indisunique = true WHERE indrelid = 't'::regclass; ANALYZE t""");
        assertThat(pair.apply().written()).isEqualTo(new Written(0, 0, 1));
        assertThat(pair.side2()).isEqualTo(Repairing.contents(sides.side1()));
    }

    /** Its row would look missing, and be inserted a second time. */
    @ParameterizedTest
    @ValueSource(strings = {"int", "text"})
    void anIndexThatHidesARowIsAnError(String type) {
        pair.given(
                "CREATE TABLE t (id %s PRIMARY KEY, v text); INSERT INTO t SELECT generate_series(1, 20000), 'a'"
                        .formatted(type),
                """
                UPDATE pg_index SET indisready = false WHERE indrelid = 't'::regclass; COMMIT;
                DELETE FROM t WHERE id::int = 7; INSERT INTO t VALUES (7, 'b'), (-7, 'b');
                UPDATE pg_index SET indisready = true WHERE indrelid = 't'::regclass; ANALYZE t""");
        List<String> before = pair.side2();
        Path diff = pair.newFile();
        Request listing = pair.request("--format", "jsonl", "--out", diff.toString(), "--method", "digest");
        try (Result listed = Pgcmp.compareAndReport(listing, Listener.NONE, OutputStream.nullOutputStream())) {
            assertThat(listed.counts().confirmed()).isEqualTo(2);
        }
        Request from = pair.request().with(RepairOptions.FROM, diff.toString());
        Request filtered = pair.request("--filter", "v <> ''");
        assertThat(List.of(
                        pair.apply().remaining(),
                        pair.apply(from).remaining(),
                        pair.script(pair.request()).remaining(),
                        Comparing.compare(filtered)))
                .allSatisfy(outcome -> assertThat(outcome.errors().toString()).contains("REINDEX"));
        assertThat(pair.side2()).isEqualTo(before);
    }

    /** The file says nothing of the index. On side 2 the row would be inserted twice, and on side 1 deleted. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void anIndexThatBrokeSinceTheDiffIsAnError(int side) {
        pair.given(
                "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT generate_series(1, 20000), 'a'",
                "UPDATE t SET v = 'b' WHERE id = 7");
        Path diff = pair.newFile();
        Request listing = pair.request("--format", "jsonl", "--out", diff.toString());
        Pgcmp.compareAndReport(listing, Listener.NONE, OutputStream.nullOutputStream())
                .close();
        Database broken = side == 1 ? sides.side1() : sides.side2();
        broken.execute("""
                UPDATE pg_index SET indisready = false WHERE indrelid = 't'::regclass; COMMIT;
                WITH gone AS (DELETE FROM t WHERE id = 7 RETURNING *) INSERT INTO t SELECT * FROM gone;
                UPDATE pg_index SET indisready = true WHERE indrelid = 't'::regclass; ANALYZE t""");
        List<String> before = pair.side2();
        Request from = pair.request().with(RepairOptions.FROM, diff.toString());

        assertThat(pair.apply(from).remaining().errors().toString()).contains("REINDEX");
        assertThat(pair.script(from).remaining().errors().toString()).contains("REINDEX");
        assertThat(pair.side2()).isEqualTo(before);

        broken.execute("REINDEX TABLE t");
        assertThat(pair.apply(from).written()).isEqualTo(new Written(0, 1, 0));
    }

    /** Blocks read through the index, and so do not meet the row at all. */
    @Test
    void anIndexThatHidesARowIsAnErrorAlsoWhenMuchDiffers() {
        pair.given(
                "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT generate_series(1, 20000), 'a'",
                """
                UPDATE t SET v = 'b'; UPDATE pg_index SET indisready = false WHERE indrelid = 't'::regclass; COMMIT;
                INSERT INTO t VALUES (-7, 'b');
                UPDATE pg_index SET indisready = true WHERE indrelid = 't'::regclass; ANALYZE t""");
        assertThat(pair.apply("--rows", "5000").remaining().errors().toString()).contains("REINDEX");
        sides.side1().execute("UPDATE t SET v = 'b'");
        assertThat(Comparing.compare(pair.request("--method", "blocks", "--rows", "5000"))
                        .errors()
                        .toString())
                .contains("REINDEX");
    }

    @Test
    void aFilterThatChangesItsMindIsNotTakenForACorruptIndex() {
        sides.both(TABLE + "INSERT INTO t SELECT generate_series(11, 300)");
        assertThat(Comparing.compare(pair.request("--filter", "random() < 0.5")).status())
                .isEqualTo(Status.MATCH);
    }

    /** The foreign key calls for the replica role. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "UNIQUE (v) DEFERRABLE",
                "UNIQUE (v) INITIALLY DEFERRED",
                "UNIQUE (v) DEFERRABLE, ADD FOREIGN KEY (id) REFERENCES t",
                "EXCLUDE (lower(v) WITH =) WHERE (id > 0) DEFERRABLE, ADD FOREIGN KEY (id) REFERENCES t"
            })
    void aDeferrableConstraintHolds(String constraint) {
        pair.given(TABLE, DRIFT + "UPDATE t SET v = 'v2' WHERE id = 99; ALTER TABLE t ADD " + constraint);
        Path script = pair.script(pair.request().without(RepairOptions.DELETE)).file();
        Repairing.Done done = pair.apply(pair.request().without(RepairOptions.DELETE));
        assertThat(done.written()).isEqualTo(new Written(0, 1, 0));
        assertThat(done.remaining().notes().toString()).contains("violates");
        assertThat(Repairing.psql(sides.side2(), script)).contains("violates");

        sides.side2().execute("UPDATE t SET v = 'drift' WHERE id = 3");
        List<String> before = pair.side2();
        assertThat(pair.undo(done.file()).leftAlone()).isEqualTo(1);
        assertThat(pair.side2()).isEqualTo(before).hasSize(10);
        pair.mends();
    }
}

package io.pgcmp.repair;

import static org.assertj.core.api.Assertions.assertThat;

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
        // With these the planner would look up key by key, and stop at the first row of each.
        sides.side2()
                .execute("ALTER DATABASE " + sides.side2().name() + " SET enable_hashagg = off; ALTER DATABASE "
                        + sides.side2().name() + " SET enable_sort = off");
        assertThat(pair.script(pair.request()).written()).isEqualTo(Written.NONE);
        assertThat(pair.apply().remaining().notes().toString()).contains("is corrupt");
        assertThat(pair.side2()).containsExactly("t (1,a)", "t (1,a)");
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

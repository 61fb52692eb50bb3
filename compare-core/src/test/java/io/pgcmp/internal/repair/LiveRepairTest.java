package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.settle.Holding;
import io.pgcmp.internal.settle.WriteLoad;
import io.pgcmp.model.Status;
import io.pgcmp.repair.Written;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Repairs while the subscription carries writes to the very rows that drifted. */
class LiveRepairTest extends WithSides {
    @Test
    void convergesUnderLoadWithoutAConflict() {
        WriteLoad.createTables(sides);
        sides.side1().execute("CREATE PUBLICATION p FOR ALL TABLES");
        sides.subscribe("p");
        int logged = sides.side2().server().log().length();
        Random random = new Random(6);
        long written = 0;
        try (WriteLoad load = WriteLoad.start(sides.side1(), 6)) {
            for (int round = 0; round < Integer.getInteger("pgcmp.repair.rounds", 3); round++) {
                plant(random);
                written += repair();
            }
            // Without a key, an update on side 1 moves a row's drift to another row, which only the next run repairs.
            for (int runs = 0, idle = 0; idle < 4; runs++) {
                assertThat(runs).as("runs to converge").isLessThan(20);
                idle = repair() == 0 ? idle + 1 : 0;
            }
            assertThat(load.writes()).isPositive();
        }
        sides.awaitApplied();
        assertThat(written).isGreaterThan(30);
        assertThat(pair.side2()).isEqualTo(Repairing.contents(sides.side1()));
        assertThat(sides.side2().server().log().substring(logged))
                .as("the log of side 2, where only the apply worker's lines name no role")
                .doesNotContain("] ERROR:", "deadlock detected", "exited with exit code");
    }

    private long repair() {
        Repairing.Done done = pair.apply("--settle", "20s");
        assertThat(done.remaining().errors()).isEmpty();
        // A row that never rests is left as unsettled. Drift is left only where a twin in flight hid it from the batch.
        assertThat(done.remaining().tables())
                .filteredOn(table -> table.counts().confirmed() > 0)
                .allSatisfy(table -> {
                    assertThat(table.table()).isEqualTo("public.keyless");
                    assertThat(table.notes()).anyMatch(note -> note.contains("a copy of the row was in flight"));
                });
        return done.written().total();
    }

    /** Row by row, so as not to deadlock with the apply worker. An extra key would stop it with no help from pgcmp. */
    private void plant(Random random) {
        for (int i = 0; i < 12; i++) {
            int id = 1 + random.nextInt(WriteLoad.FIRST_QUIET - 1);
            for (String table : WriteLoad.TABLES) {
                String change = random.nextBoolean() ? "DELETE FROM %1$s" : "UPDATE %1$s SET note = 'drift'";
                sides.side2()
                        .execute((change + " WHERE ctid = (SELECT ctid FROM %1$s WHERE id = %2$d LIMIT 1)")
                                .formatted(table, id));
            }
            sides.side2().execute("INSERT INTO keyless VALUES (" + id + ", 0, 'new')");
        }
    }

    @Test
    void rowsThatAStoppedSubscriptionHasYetToBringAreNotWritten() {
        pair.given(TABLE, "DELETE FROM t");
        sides.side1().execute("CREATE PUBLICATION p FOR TABLE t");
        sides.subscribe("p");
        sides.side2().execute("ALTER SUBSCRIPTION sub DISABLE");
        sides.side1().awaitTrue("SELECT NOT active FROM pg_replication_slots WHERE slot_name = '" + sides.slot() + "'");
        sides.side1().execute("INSERT INTO t VALUES (11, 'on its way')");
        Repairing.Done done = pair.apply("--settle", "200ms");
        assertThat(done.written()).isEqualTo(Written.NONE);
        assertThat(done.remaining().status()).isEqualTo(Status.INCONCLUSIVE);
    }

    /** A lock leaves an {@code xmax}, so those rows and the extra one are settled, and the others are not. */
    @Test
    void rowsThatTheScanProvesToDifferAreRepairedWithThoseThatAreSettled() {
        pair.given(TABLE, DRIFT + "UPDATE t SET v = 'drift' WHERE id = 3; DELETE FROM t WHERE id = 4");
        sides.side1().execute("SELECT FROM t WHERE id IN (3, 4) FOR UPDATE; CREATE PUBLICATION p FOR TABLE t");
        sides.subscribeWith("copy_data = false", "p");
        Repairing.Done done = pair.apply();
        assertThat(done.written()).isEqualTo(new Written(2, 2, 1));
        assertThat(done.remaining().status()).isEqualTo(Status.MATCH);
        assertThat(pair.side2()).isEqualTo(Repairing.contents(sides.side1()));
    }

    /** One lock holds the batch of deletes, which comes before that of inserts. The other holds the apply worker. */
    @Test
    void aTwinInFlightDoesNotPassForARepair() {
        sides.both("CREATE TABLE t (id int); ALTER TABLE t REPLICA IDENTITY FULL; CREATE TABLE other (id int)");
        sides.side1().execute("INSERT INTO t VALUES (1), (1); CREATE PUBLICATION p FOR ALL TABLES");
        sides.subscribe("p");
        String deleteOne = "DELETE FROM t WHERE ctid = (SELECT min(ctid) FROM t WHERE id = 1)";
        sides.side2().execute(deleteOne + "; INSERT INTO t VALUES (9)");
        CompletableFuture<Repairing.Done> repair;
        Holding lag = Holding.lock(sides.side2(), "other", "SHARE");
        try (lag) {
            Holding holding = Holding.lock(sides.side2(), "t", "SHARE");
            try (holding) {
                repair = CompletableFuture.supplyAsync(
                        () -> pair.apply("--table", "t"), work -> new Thread(work).start());
                sides.side2().awaitTrue("SELECT true FROM pg_locks WHERE relation = 't'::regclass AND NOT granted");
                sides.side1().execute("INSERT INTO other VALUES (1); " + deleteOne);
            }
            // Only the wait for side 2 keeps a session busy for so long after the extra row has gone.
            sides.side2().awaitTrue("SELECT count(*) = 1 FROM t");
            String deleted = sides.side1().value("SELECT now()");
            sides.side1().awaitTrue("""
                    SELECT bool_or(query_start > timestamptz '%s' + '0.3 s') FROM pg_stat_activity
                    WHERE application_name = 'pgcmp' AND datname = current_database()""".formatted(deleted));
        }
        assertThat(repair.join().remaining().differences()).containsExactly("public.t missing [1] [1] null");
    }

    /** The lock holds the batch of updates, which comes before that of inserts. */
    @Test
    void aMissingRowThatGetsANewKeyIsNotTakenForRepaired() {
        pair.given(TABLE, "DELETE FROM t");
        sides.side1().execute("CREATE PUBLICATION p FOR TABLE t");
        sides.subscribe("p");
        sides.side2().execute("UPDATE t SET v = 'drift' WHERE id = 1; DELETE FROM t WHERE id = 2");
        CompletableFuture<Repairing.Done> repair;
        Holding holding = Holding.lock(sides.side2(), "t", "SHARE");
        try (holding) {
            repair = CompletableFuture.supplyAsync(pair::apply, work -> new Thread(work).start());
            sides.side2().awaitTrue("SELECT true FROM pg_locks WHERE relation = 't'::regclass AND NOT granted");
            sides.side1().execute("UPDATE t SET id = 22 WHERE id = 2");
        }
        assertThat(repair.join().remaining().status()).isEqualTo(Status.INCONCLUSIVE);
        assertThat(pair.apply().written()).isEqualTo(new Written(1, 0, 0));
    }
}

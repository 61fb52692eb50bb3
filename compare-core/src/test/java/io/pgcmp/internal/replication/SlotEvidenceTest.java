package io.pgcmp.internal.replication;

import static io.pgcmp.Comparing.compare;
import static io.pgcmp.internal.replication.Replicas.ROWS;
import static io.pgcmp.internal.replication.Replicas.TABLE;
import static io.pgcmp.internal.replication.Replicas.assertUnsettled;
import static io.pgcmp.internal.replication.Replicas.settling;
import static io.pgcmp.internal.replication.Replicas.subscribe;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing.Outcome;
import io.pgcmp.internal.settle.Holding;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A slot's name alone neither ties it to side 2 nor rules it out as a source. */
class SlotEvidenceTest {
    private static final String NEXT_SEGMENT = "SELECT pg_logical_emit_message(true, '', ''); SELECT pg_switch_wal()";

    @ParameterizedTest
    @ValueSource(strings = {"pgcmp_debezium", "orders_2024_sync_1", "pgl_my_shop_provider_sub_0a1b2c3d"})
    void aLastingSlotThatIsNamedLikeAnAuxiliaryOneMayFeedTheTable(String name) {
        try (Sides sides = Sides.create()) {
            sides.both(TABLE);
            sides.side1().execute("SELECT pg_create_logical_replication_slot('" + name + "', 'pgoutput')");
            assertThat(settling(sides)).contains("by time");
        }
    }

    @Test
    void aChainWhoseLastWorkerStaysWithinTheFirstLinksLagConfirmsNothing() {
        try (Server ends = Server.start("wal_init_zero=off");
                Server middle = Server.start("wal_init_zero=off");
                Database a = ends.createDatabase();
                Database b = middle.createDatabase();
                Database c = ends.createDatabase()) {
            a.execute(TABLE + ROWS + "CREATE PUBLICATION p FOR TABLE t");
            b.execute(TABLE + "CREATE PUBLICATION p FOR TABLE t");
            c.execute(TABLE);
            subscribe(a, b, "s", "p");
            subscribe(b, c, "s", "p");
            Holding lock = Holding.lock(b, "t", "EXCLUSIVE");
            try (lock) {
                a.execute("INSERT INTO t VALUES (11, 'on its way')");
                b.execute(NEXT_SEGMENT);
                for (int segment = 0; segment < 3; segment++) {
                    a.execute(NEXT_SEGMENT);
                }
                new Sides(b, c).awaitApplied();
                assertThat(settling(new Sides(a, c))).contains("applied position");

                CompletableFuture<Outcome> run = CompletableFuture.supplyAsync(
                        () -> compare(new Sides(a, c), "--table", "t", "--settle", "1500ms"));
                Await.until("the comparison", () -> {
                    a.execute(NEXT_SEGMENT);
                    b.execute(NEXT_SEGMENT + "; SELECT pg_sleep(0.15)");
                    return run.isDone();
                });
                assertUnsettled(run.join(), "of WAL behind");
            }
        }
    }
}

package io.pgcmp.internal.replication;

import static io.pgcmp.Comparing.compare;
import static io.pgcmp.internal.replication.Replicas.assertUnsettled;
import static io.pgcmp.internal.replication.Replicas.pause;
import static io.pgcmp.internal.replication.Replicas.subscribe;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing.Outcome;
import io.pgcmp.internal.settle.Holding;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Side 2 has a surplus row and no key. Side 1 inserts its twin, so the sides are equal until that arrives. */
class TwinInFlightTest {
    private static final String TWIN = "INSERT INTO t VALUES (1)";
    private static final String SURPLUS = "public.t extra [1] null [1]";

    private final Database a = Server.shared(1).createDatabase();
    private final Database b = Server.shared(2).createDatabase();
    private final Database c = Server.shared(1).createDatabase();
    private final String slot = "s_" + b.name();

    @BeforeEach
    void create() {
        for (Database database : List.of(a, b, c)) {
            database.execute("CREATE TABLE t (id int); CREATE TABLE u (); CREATE PUBLICATION p FOR TABLE t, u");
        }
    }

    @AfterEach
    void drop() {
        List.of(c, b, a).forEach(Database::close);
    }

    @Test
    void theEndsOfAChainDoNotMatch() {
        subscribe(a, b, slot, "p");
        subscribe(b, c, slot + "_c", "p");
        c.execute(TWIN);
        Holding lag = Holding.lock(b, "t", "SHARE");
        try (lag) {
            a.execute(TWIN);
            assertUnsettled(compare(new Sides(a, c), "--table", "t"), "Give --settle");
            assertUnsettled(compare(new Sides(a, c), "--all"), "Give --settle");
            assertThat(compare(new Sides(a, c), "--all", "--as-is").status()).isEqualTo(Status.MATCH);
        }
    }

    @Test
    void theReaderOfASlotMustHavePassedIt() {
        subscribe(a, b, slot, "p");
        c.execute(TWIN);
        Holding lag = Holding.lock(b, "t", "SHARE");
        try (lag) {
            a.execute(TWIN);
            assertUnsettled(compare(new Sides(a, c), "--all", "--settle", "200ms"), "the reader of slot");
        }
    }

    @Test
    void byTimeItHasAllOfSettleToArrive() {
        new Sides(a, b).both(TWIN);
        assertThat(compare(new Sides(a, b), "--all", "--settle", "100ms").status())
                .isEqualTo(Status.MATCH);
        CompletableFuture<Outcome> run =
                CompletableFuture.supplyAsync(() -> compare(new Sides(a, b), "--table", "t", "--settle", "2s"));
        Await.until("the scan", () -> run.isDone() || a.isTrue("""
                SELECT count(*) > 0 FROM pg_stat_activity
                WHERE application_name = 'pgcmp' AND datname = current_database() AND query LIKE '%WITH writer%'"""));
        b.execute(TWIN);
        assertThat(run.join().differences()).containsExactly(SURPLUS);
    }

    @Test
    void aDisabledSubscriptionDoesNotExcuseOneThatRuns() {
        subscribe(b, a, slot + "_back", "p");
        pause(b, a, slot + "_back");
        subscribe(a, b, slot, "p");
        b.execute(TWIN);
        Holding lag = Holding.lock(b, "t", "SHARE");
        try (lag) {
            a.execute(TWIN);
            assertUnsettled(compare(new Sides(a, b), "--table", "t", "--settle", "200ms"), "can be counted only once");
        }
    }
}

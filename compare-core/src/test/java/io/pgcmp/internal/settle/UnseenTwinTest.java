package io.pgcmp.internal.settle;

import static io.pgcmp.Comparing.compare;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing.Outcome;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Side 2 has lost one of two copies, and a commit that only one side shows makes up for it. */
class UnseenTwinTest {
    private static final String DELETE_LAST = "DELETE FROM t WHERE ctid = (SELECT max(ctid) FROM t)";

    private static Server publisher;
    private Sides sides;

    @BeforeAll
    static void start() {
        publisher = Server.start(
                "synchronous_standby_names=absent",
                "synchronous_commit=local",
                "autovacuum=off",
                "wal_writer_delay=10s");
    }

    @AfterAll
    static void stop() {
        publisher.close();
    }

    @BeforeEach
    void create() {
        sides = Sides.create(publisher, Server.shared(2));
        sides.both("CREATE TABLE t (id int); ALTER TABLE t REPLICA IDENTITY FULL");
        sides.side1().execute("INSERT INTO t VALUES (1), (1); CREATE PUBLICATION pub FOR TABLE t");
        sides.subscribe("pub");
        sides.side2().execute(DELETE_LAST);
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @Test
    void anAsynchronousCommitThatIsFlushedLateMakesNoMatch() {
        sides.side1().execute("SET synchronous_commit = off; " + DELETE_LAST);
        assertThat(compare(sides, "--table", "t", "--settle", "1500ms").status())
                .isIn(Status.INCONCLUSIVE, Status.DIFFERENT);
    }

    @Test
    void aTwinThatWaitedForASynchronousStandbyAndIsGoneAfterTheScanHidesNothing() {
        String running = "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND ";
        CompletableFuture<Outcome> run;
        Holding scan = Holding.open(sides.side1(), "SELECT pg_advisory_xact_lock(1)");
        try (scan) {
            Holding commit = Holding.commit(sides.side1(), "INSERT INTO t VALUES (1)");
            try (commit) {
                sides.side2().awaitTrue("SELECT count(*) = 2 FROM t");
                run = CompletableFuture.supplyAsync(() -> compare(
                        sides, "--table", "t", "--filter", "(SELECT true FROM pg_advisory_xact_lock_shared(1))"));
                sides.side1().awaitTrue(running + "query LIKE '%WITH writer%'");
            }
            sides.side1().awaitTrue(running + "wait_event = 'advisory'");
            sides.side1().execute(DELETE_LAST);
        }
        assertThat(run.join().differences()).containsExactly("public.t missing [1] [1] null");
    }
}

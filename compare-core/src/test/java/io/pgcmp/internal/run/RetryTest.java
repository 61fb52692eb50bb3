package io.pgcmp.internal.run;

import static io.pgcmp.Comparing.request;
import static io.pgcmp.internal.run.Running.atGate;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.settle.Holding;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Proxy;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A failure that may pass, in the middle of a slice, costs a notice and not the answer. */
class RetryTest {
    private static Server server;
    private static Sides sides;

    @BeforeAll
    static void start() {
        server = Server.start();
        sides = Sides.create(Server.shared(1), server);
        sides.both(
                "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t SELECT i, i FROM generate_series(1, 100) i");
        sides.side2().execute("DELETE FROM t WHERE id = 5");
    }

    @AfterAll
    static void stop() {
        sides.close();
        server.close();
    }

    @Test
    void aRestartedServer() {
        Holding gate = Running.gate(sides.side1());
        Running run = atGate(request(sides), sides.side1());
        try (gate) {
            server.restart();
        }
        assertRetried(run, "side 2");
    }

    @Test
    void aDroppedConnection() {
        try (Proxy proxy = Proxy.start(server)) {
            Holding gate = Running.gate(sides.side2());
            Running run = atGate(request(sides, "--dsn2", proxy.dsn(sides.side2())), sides.side2());
            try (gate) {
                proxy.cut();
                run.awaitNotice("could not connect to side 2");
                proxy.heal();
            }
            assertRetried(run, "lost the connection to side 2");
        }
    }

    @Test
    void aSilentConnectionButNotALongQuery() {
        try (Proxy proxy = Proxy.start(server)) {
            Holding gate = Running.gate(sides.side2());
            Running run =
                    atGate(request(sides, "--dsn2", proxy.dsn(sides.side2()), "--net-timeout", "2s"), sides.side2());
            try (gate) {
                sides.side2().awaitTrue("SELECT query_start < now() - interval '2.5 s'" + Running.AT_GATE);
                assertThat(retries(run)).isEmpty();
                proxy.silence();
            }
            run.awaitNotice("silent");
            proxy.heal();
            assertRetried(run, "side 2 has been silent for 2 s");
        }
    }

    @Test
    void aRecoveryConflict() {
        try (Server standby = server.startStandby("max_standby_streaming_delay=0")) {
            new Sides(sides.side2(), standby.database("postgres")).awaitApplied();
            Database copy = standby.database(sides.side2().name());
            Holding gate = Running.gate(copy);
            Running run = atGate(request(new Sides(sides.side1(), copy)), copy);
            try (gate) {
                sides.side2()
                        .execute(
                                "UPDATE t SET v = v; VACUUM (TRUNCATE false) t; CREATE TABLE flush (); DROP TABLE flush");
                run.awaitNotice("conflict with recovery");
            }
            assertRetried(run, "conflict with recovery");
        }
    }

    private static void assertRetried(Running run, String cause) {
        assertThat(run.outcome().differences()).containsExactly("public.t missing [5] [5] null");
        assertThat(retries(run).get(0))
                .startsWith("retrying table \"public.t\"")
                .contains(cause);
    }

    /** On a busy machine a run also says that it yields. */
    private static List<String> retries(Running run) {
        return run.notices.stream()
                .filter(notice -> notice.startsWith("retrying"))
                .toList();
    }
}

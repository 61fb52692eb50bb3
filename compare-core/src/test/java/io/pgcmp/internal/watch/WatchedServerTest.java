package io.pgcmp.internal.watch;

import static io.pgcmp.Comparing.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.Background;
import io.pgcmp.Pgcmp;
import io.pgcmp.internal.settle.Holding;
import io.pgcmp.internal.watch.Watching.Proved;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.PgBouncer;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A watcher does its servers no harm, and claims nothing that they keep from it. Side 1 has a server of its own. */
class WatchedServerTest {
    private static Server server;

    @TempDir
    Path state;

    private final Sides sides = Sides.create(server, Server.shared(2));

    /** Any walsender would count as the synchronous standby. There is none, so a commit that asks for one waits. */
    @BeforeAll
    static void start() {
        server = Server.start("synchronous_standby_names=*", "synchronous_commit=local", "max_replication_slots=2");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @BeforeEach
    void fill() {
        sides.both("CREATE TABLE t (id int PRIMARY KEY, value int); INSERT INTO t VALUES (1, 0), (2, 0)");
    }

    @AfterEach
    void drop() {
        Slots.awaitNone(sides.side1());
        sides.close();
    }

    @Test
    void aCommitThatIsDecodedBeforeItIsVisibleIsNeitherMissedNorAcknowledged() {
        try (Watching watching = new Watching(request(sides, "--all"), state).awaitProven()) {
            CompletableFuture<Proved> proof;
            try (Holding unused = Holding.commit(sides.side1(), "UPDATE t SET value = 1 WHERE id = 1")) {
                String committed = sides.side1().value("SELECT pg_current_wal_flush_lsn()");
                proof = Background.start(watching::prove);
                sides.side1().awaitTrue("SELECT confirmed_flush_lsn >= '" + committed + "'" + Slots.FROM);
                assertThat(sides.side1().value("SELECT value FROM t WHERE id = 1"))
                        .isEqualTo("0");
                assertThatThrownBy(() -> proof.get(300, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
            }
            assertThat(proof.join().unproven()).isEmpty();
            assertThat(proof.join().rows().differences()).containsExactly("public.t changed [1] [1] [0]");
        }
    }

    @Test
    void theLastSlotIsNotTaken() {
        sides.side1().execute("SELECT pg_create_physical_replication_slot('other')");
        try (Watching watching = new Watching(request(sides, "--all"), state)) {
            watching.awaitNotice("side 1 has no replication slot to spare");
            assertThat(sides.side1().value("SELECT count(*)" + Slots.FROM)).isEqualTo("0");
            sides.side2().execute("DELETE FROM t WHERE id = 1");
            assertThat(watching.prove().rows().status()).isEqualTo(Status.DIFFERENT);
            watching.awaitShown(shown -> shown.counts().missing() == 1);
        } finally {
            sides.side1().execute("SELECT pg_drop_replication_slot('other')");
        }
    }

    @Test
    void aRoleNeedsOnlySelectAndReplication() {
        sides.side1()
                .execute(
                        "CREATE ROLE reader LOGIN; GRANT SELECT ON t TO reader; ALTER ROLE reader SET default_transaction_read_only = on");
        Request request = request(sides, "--all", "--dsn1", sides.side1().dsn("reader"));
        try (Watching watching = new Watching(request, state)) {
            watching.awaitNotice("side 1 gives no replication slot");
            assertThat(watching.prove().unproven()).containsOnlyKeys("public.t");
        }
        sides.side1().execute("ALTER ROLE reader REPLICATION");
        try (Watching watching = new Watching(request, state).awaitProven()) {
            sides.side1().execute("SET synchronous_commit = off; DELETE FROM t WHERE id = 1");
            assertThat(watching.prove().rows().counts().extra()).isEqualTo(1);
        }
    }

    @Test
    void aSlotThatKeepsTooMuchWalIsGivenUp() {
        try (Watching watching =
                new Watching(request(sides, "--all").with(Options.MAX_SLOT_WAL, "1MB"), state).awaitProven()) {
            try (Holding unused = Holding.open(
                    sides.side1(), "SELECT pg_logical_emit_message(true, 'other', repeat('x', 2000000))")) {
                watching.awaitNotice("gave up the slot on side 1");
                sides.side2().execute("DELETE FROM t WHERE id = 1");
                assertThat(watching.prove().unproven()).containsOnlyKeys("public.t");
            }
            assertThat(watching.awaitProven().prove().rows().counts().missing()).isEqualTo(1);
        }
    }

    @Test
    void aTransactionWhoseTextWouldFillTheDiskIsNotDecoded() {
        try (Watching watching =
                new Watching(request(sides, "--table", "t").with(Options.MAX_SLOT_WAL, "4MB"), state).awaitProven()) {
            sides.side1()
                    .execute(
                            "BEGIN; DELETE FROM t WHERE id = 1; CREATE TABLE packed AS SELECT repeat('x', 6000000); COMMIT");
            watching.awaitNotice("gave up the slot on side 1 while decoding");
            assertThat(watching.awaitProven().prove().rows().counts().extra()).isEqualTo(1);
        }
    }

    @Test
    void afterARestartEverythingIsComparedAgain() {
        try (Watching watching = new Watching(request(sides, "--all"), state).awaitProven()) {
            watching.awaitShown(shown -> shown.status() == Status.MATCH);
            server.crash();
            Await.until("the gap", () -> watching.status().verifiedLsn() == null);
            assertThat(watching.shown().status()).isEqualTo(Status.INCONCLUSIVE);
            sides.side2().execute("DELETE FROM t WHERE id = 1");
            server.restart();
            assertThat(watching.awaitProven().prove().rows().counts().missing()).isEqualTo(1);
        }
    }

    @Test
    void aPoolerIsRefused() {
        Optional<PgBouncer> started = PgBouncer.start(server);
        assumeTrue(started.isPresent());
        try (PgBouncer pooler = started.get()) {
            Request request = request(sides, "--all", "--state", state.toString(), "--dsn1", pooler.dsn(sides.side1()));
            assertThatThrownBy(() -> Pgcmp.watch(request, Listener.NONE, OutputStream.nullOutputStream()))
                    .hasMessage("side 1 is reached through a connection pooler");
        }
    }
}

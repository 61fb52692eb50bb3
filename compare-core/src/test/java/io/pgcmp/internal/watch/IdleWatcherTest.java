package io.pgcmp.internal.watch;

import static io.pgcmp.Comparing.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.settle.Holding;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server is the test's own, so that no other transaction moves its snapshot. */
class IdleWatcherTest {
    private static final String CATALOG_QUERY = "type_version(versions)";

    @Test
    void theCatalogsAreReadOnlyAfterATransactionHasEndedOrWhileATableWaitsForAWriter(@TempDir Path state) {
        try (Server server = Server.start("autovacuum=off", "log_statement=all");
                Sides sides = Sides.create(server, server)) {
            sides.both("CREATE SCHEMA s; CREATE TABLE s.t (id int PRIMARY KEY); INSERT INTO s.t VALUES (1)");
            try (Watching watching = new Watching(request(sides, "--all"), state).awaitProven()) {
                assertThat(server.log()).contains(CATALOG_QUERY);
                awaitProofWithoutCatalogs(watching, server);

                // A writer that has written nothing has no transaction ID, so no snapshot shows its end.
                try (Holding unused = Holding.lock(sides.side2(), "s.t", "ROW EXCLUSIVE")) {
                    sides.side2().execute("ALTER SCHEMA s RENAME TO was; ALTER SCHEMA was RENAME TO s");
                    assertThat(watching.prove().unproven())
                            .containsEntry("s.t", "it was altered or rewritten on side 2");
                }
                watching.awaitShown(shown -> watching.status().unproven().isEmpty());
                watching.awaitProven();
                awaitProofWithoutCatalogs(watching, server);

                sides.side2().execute("ALTER TABLE s.t ALTER id TYPE int USING id + 1");
                assertThat(watching.prove().rows().status()).isEqualTo(Status.DIFFERENT);
            }
        }
    }

    /** A new plan, or the commit that flushes the WAL, has them read now and then. */
    private static void awaitProofWithoutCatalogs(Watching watching, Server server) {
        Await.until("a proof for which the catalogs are not read", () -> {
            int before = server.log().length();
            assertThat(watching.prove().unproven()).isEmpty();
            return !server.log().substring(before).contains(CATALOG_QUERY);
        });
    }
}

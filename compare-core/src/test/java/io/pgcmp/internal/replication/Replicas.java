package io.pgcmp.internal.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Repaired;
import io.pgcmp.repair.Written;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Builds subscriptions between any databases, and repairs across them. */
final class Replicas {
    static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, v text);";
    static final String ROWS = "INSERT INTO t SELECT i, 'x' FROM generate_series(1, 10) i;";

    /** How many rows a repair wrote, and what remains. */
    record Repair(long written, Comparing.Outcome remaining, Path journal) {}

    private static final Map<Integer, Server> WITH_ORIGINS = new ConcurrentHashMap<>();

    private Replicas() {}

    /** One of the servers that the tests share for {@code origin = none}, which came with 16. */
    static Server withOrigins(int side) {
        return WITH_ORIGINS.computeIfAbsent(
                side, key -> Server.shared(key).majorVersion() >= 16 ? Server.shared(key) : Server.start(18));
    }

    /** Runs the statement as replication would, so that a subscription with {@code origin = none} is not sent it. */
    static void writeWithOrigin(Database database, String sql) {
        database.execute("""
                SELECT pg_replication_origin_create('%1$s'); SELECT pg_replication_origin_session_setup('%1$s');
                %2$s; SELECT pg_replication_origin_session_reset(); SELECT pg_replication_origin_drop('%1$s')""".formatted(database.name(), sql));
    }

    /** How table {@code t} is settled under default options. */
    static String settling(Sides pair) {
        return Pgcmp.explain(Comparing.request(pair, "--table", "t")).lines().stream()
                .filter(line -> line.contains("settling:"))
                .findFirst()
                .orElseThrow();
    }

    /** Subscribes under the slot's name, and waits for the first copy. */
    static void subscribe(Database from, Database to, String slot, String publications, String... options) {
        from.execute("SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");
        to.execute("CREATE SUBSCRIPTION %s CONNECTION '%s' PUBLICATION %s WITH (create_slot = false%s)"
                .formatted(
                        slot, from.dsn(), publications, options.length == 0 ? "" : ", " + String.join(", ", options)));
        new Sides(from, to).awaitApplied();
    }

    static void pause(Database from, Database to, String slot) {
        to.execute("ALTER SUBSCRIPTION " + slot + " DISABLE");
        from.awaitTrue("SELECT NOT active FROM pg_replication_slots WHERE slot_name = '" + slot + "'");
    }

    /** With {@code --delete} and {@code --apply}. */
    static Repair repair(Request request, Path directory) {
        Path journal = directory.resolve(UUID.randomUUID() + ".journal");
        Repaired repaired = Pgcmp.repair(
                request.with(RepairOptions.DELETE)
                        .with(RepairOptions.APPLY)
                        .with(RepairOptions.JOURNAL, journal.toString()),
                Listener.NONE,
                OutputStream.nullOutputStream());
        return new Repair(
                repaired.written().values().stream().mapToLong(Written::total).sum(),
                Comparing.outcome(repaired.remaining()),
                journal);
    }

    static void assertRefused(Repair repair, String cause) {
        assertThat(repair.written).isZero();
        assertThat(repair.remaining.errors()).singleElement().asString().contains(cause);
    }

    static void assertUnsettled(Comparing.Outcome outcome, String cause) {
        assertThat(outcome.status()).as("%s", outcome).isEqualTo(Status.INCONCLUSIVE);
        assertThat(outcome.notes()).anyMatch(note -> note.contains(cause));
    }
}

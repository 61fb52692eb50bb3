package io.pgcmp.internal.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.Comparing;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Draws a topology, two layouts, a load and perhaps drift. A comparison never matches with drift and never differs
 * without, and after a repair every subscription still runs and converges. {@code -Dtopology.runs} sets the number of
 * rounds, and {@code -Dtopology.seed} the first.
 */
class TopologyPropertyTest {
    private enum Shape {
        DIRECT,
        PAUSED,
        UNREFRESHED,
        FAN_IN,
        TWO_WAY,
        SWAPPED,
        CHAIN,
        SIBLINGS
    }

    /** The load writes the keys below 100. Drift is planted among the quiet ones above. */
    private enum Layout {
        PLAIN(""),
        PARTITIONED(
                " PARTITION BY RANGE (id); CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (50); CREATE TABLE t2 PARTITION OF t DEFAULT"),
        INHERITED("; CREATE TABLE t1 (PRIMARY KEY (id)) INHERITS (t); CREATE TABLE t2 (PRIMARY KEY (id)) INHERITS (t)");

        final String sql;

        Layout(String rest) {
            sql = "CREATE TABLE t (id int PRIMARY KEY, v text)" + rest;
        }

        String tableOf(int id) {
            return this != INHERITED ? "t" : id < 50 ? "t1" : "t2";
        }
    }

    private record Link(Database from, Database to) {}

    private final Deque<Database> databases = new ArrayDeque<>();
    private final List<Link> links = new ArrayList<>();

    @TempDir
    Path directory;

    static IntStream seeds() {
        int first = Integer.getInteger("topology.seed", 0);
        return IntStream.range(first, first + Integer.getInteger("topology.runs", Shape.values().length));
    }

    @AfterEach
    void drop() {
        databases.forEach(Database::close);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noWrongVerdictAndNoHarmfulRepair(int seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        Shape shape = Shape.values()[seed % Shape.values().length];
        Layout layout1 = Layout.values()[random.nextInt(3)];
        Layout layout2 = shape == Shape.TWO_WAY ? layout1 : Layout.values()[random.nextInt(3)];
        // A table's rows arrive under their own name, unless a partitioned table publishes them under its root's.
        boolean viaRoot = layout1 == Layout.PARTITIONED && (layout2 == Layout.PLAIN || random.nextBoolean());
        layout2 = layout1 == Layout.INHERITED && layout2 == Layout.PLAIN ? Layout.PARTITIONED : layout2;

        Database a = database(shape, 1, layout1, viaRoot);
        Database b = database(shape, 2, layout2, shape == Shape.TWO_WAY && viaRoot);
        String name = "s_" + b.name();
        for (int id : new int[] {1, 2, 60, 101, 102, 103}) {
            a.execute("INSERT INTO %s VALUES (%d, 'x')".formatted(layout1.tableOf(id), id));
        }
        Sides compared = connect(shape, a, b, name, layout2, random);
        Database target = shape == Shape.SWAPPED ? b : compared.side2();

        boolean planted = shape != Shape.UNREFRESHED && random.nextBoolean();
        if (planted) {
            String drift =
                    random.nextBoolean() ? "DELETE FROM t WHERE id = 101" : "UPDATE t SET v = 'drift' WHERE id = 102";
            if (shape == Shape.TWO_WAY) {
                Replicas.writeWithOrigin(target, drift);
            } else {
                target.execute(drift);
            }
        }
        Request request = Comparing.request(compared, "--table", "t");
        request = shape == Shape.FAN_IN ? request.with(Options.FILTER, "id < 1000") : request;
        request = shape == Shape.PAUSED ? request.with(Options.SETTLE, "500ms") : request;
        request = request.with(Options.METHOD, random.nextBoolean() ? "digest" : "blocks");
        String drawn = "%s, %s to %s, via root %s, drift %s".formatted(shape, layout1, layout2, viaRoot, planted);

        AtomicBoolean stop = new AtomicBoolean();
        List<CompletableFuture<Void>> writers = new ArrayList<>();
        writers.add(load(a, layout1, shape == Shape.TWO_WAY ? 0 : -1, random.nextLong(), stop));
        if (shape == Shape.TWO_WAY) {
            writers.add(load(b, layout2, 1, random.nextLong(), stop));
        }
        try {
            Comparing.Outcome outcome = Comparing.compare(request);
            assertThat(outcome.status()).as("%s: %s", drawn, outcome).isIn(allowed(shape, planted));
            repair(request, shape == Shape.TWO_WAY || shape == Shape.SWAPPED);
        } finally {
            stop.set(true);
            writers.forEach(CompletableFuture::join);
        }

        if (shape == Shape.PAUSED) {
            b.execute("ALTER SUBSCRIPTION " + name + " ENABLE");
        } else if (shape == Shape.UNREFRESHED) {
            b.execute("ALTER SUBSCRIPTION " + name + " REFRESH PUBLICATION");
        }
        links.forEach(link -> new Sides(link.from, link.to).awaitApplied());
        boolean repairable = (shape == Shape.DIRECT || shape == Shape.FAN_IN) && layout2 != Layout.INHERITED;
        String rows = "SELECT * FROM t WHERE id < " + (planted && !repairable ? 100 : 1000) + " ORDER BY 1";
        assertThat(target.rows(rows)).as(drawn).isEqualTo(a.rows(rows));
        if (shape == Shape.FAN_IN) {
            assertThat(b.value("SELECT count(*) FROM t WHERE id = 1001"))
                    .as(drawn)
                    .isEqualTo("1");
        }
    }

    /** Where LSNs can be read the answer is exact. Elsewhere it may be left open, but is never wrong. */
    private static List<Status> allowed(Shape shape, boolean planted) {
        Status right = planted || shape == Shape.UNREFRESHED ? Status.DIFFERENT : Status.MATCH;
        return shape == Shape.PAUSED || shape == Shape.CHAIN || shape == Shape.SIBLINGS
                ? List.of(right, Status.INCONCLUSIVE)
                : List.of(right);
    }

    private void repair(Request request, boolean refused) {
        if (refused) {
            assertThatThrownBy(() -> Replicas.repair(request, directory)).hasMessageContaining("side 1 subscribes");
        } else {
            Replicas.repair(request, directory);
        }
    }

    /** Makes the subscriptions, and returns the two databases to compare. */
    private Sides connect(Shape shape, Database a, Database b, String name, Layout layout2, Random random) {
        if (shape == Shape.UNREFRESHED) {
            a.execute("ALTER PUBLICATION p DROP TABLE t");
        }
        link(a, b, name, shape == Shape.TWO_WAY ? "origin = none" : "enabled = true");
        switch (shape) {
            case DIRECT -> {}
            case PAUSED -> Replicas.pause(a, b, name);
            case UNREFRESHED -> a.execute("ALTER PUBLICATION p ADD TABLE t");
            case TWO_WAY -> link(b, a, name, "origin = none, copy_data = false");
            case SWAPPED -> {
                return new Sides(b, a);
            }
            case FAN_IN -> {
                Database other = database(shape, 1, Layout.PLAIN, false);
                other.execute("INSERT INTO t VALUES (1001, 'other')");
                link(other, b, name + "_other", "enabled = true");
            }
            case CHAIN -> {
                Database c = database(shape, 1, layout2, false);
                link(b, c, random.nextBoolean() ? name : name + "_c", "enabled = true");
                return new Sides(a, c);
            }
            case SIBLINGS -> {
                Database c = database(shape, 2, layout2, false);
                link(a, c, name + "_c", "enabled = true");
                return new Sides(b, c);
            }
        }
        return new Sides(a, b);
    }

    private Database database(Shape shape, int side, Layout layout, boolean viaRoot) {
        Database database =
                (shape == Shape.TWO_WAY ? Replicas.withOrigins(side) : Server.shared(side)).createDatabase();
        databases.push(database);
        database.execute(
                layout.sql + "; CREATE PUBLICATION p FOR TABLE t WITH (publish_via_partition_root = " + viaRoot + ")");
        return database;
    }

    private void link(Database from, Database to, String name, String options) {
        Replicas.subscribe(from, to, name, "p", options);
        links.add(new Link(from, to));
    }

    /** Writes the keys below 100; only the even or odd ones if {@code parity} is 0 or 1. */
    private static CompletableFuture<Void> load(
            Database database, Layout layout, int parity, long seed, AtomicBoolean stop) {
        Random random = new Random(seed);
        int pauseMicros = 500 << random.nextInt(5);
        Runnable writer = () -> {
            try (Connection connection = database.connect();
                    Statement statement = connection.createStatement()) {
                while (!stop.get()) {
                    int id = 2 * random.nextInt(50) + (parity < 0 ? random.nextInt(2) : parity);
                    String change = random.nextInt(3) == 0
                            ? "DELETE FROM %s WHERE id = %d"
                            : "INSERT INTO %s VALUES (%d, '%d') ON CONFLICT (id) DO UPDATE SET v = excluded.v";
                    statement.execute(change.formatted(layout.tableOf(id), id, random.nextInt(1000)));
                    LockSupport.parkNanos(1000L * random.nextInt(pauseMicros));
                }
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        };
        return CompletableFuture.runAsync(writer, work -> new Thread(work, "load").start());
    }
}

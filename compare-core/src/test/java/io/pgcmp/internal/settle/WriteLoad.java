package io.pgcmp.internal.settle;

import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Sides;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/**
 * Seeded writes to the tables {@code keyed} and {@code keyless}, until it is closed. Rows with an id from {@link
 * #FIRST_QUIET} on are never written, so a test can plant drift among them.
 */
public final class WriteLoad implements AutoCloseable {
    public static final List<String> TABLES = List.of("keyed", "keyless");
    public static final int FIRST_QUIET = 101;
    public static final int LAST_QUIET = 400;

    private final List<CompletableFuture<Void>> writers = new ArrayList<>();
    private final AtomicLong writes = new AtomicLong();
    private volatile boolean stopped;

    private WriteLoad() {}

    /** Makes both tables, {@code (id int, value bigint, note text)}, on both sides, and fills them on side 1. */
    public static void createTables(Sides sides) {
        sides.both("""
                CREATE TABLE keyed (id int PRIMARY KEY, value bigint, note text);
                CREATE TABLE keyless (id int, value bigint, note text);
                ALTER TABLE keyless REPLICA IDENTITY FULL""");
        for (String table : TABLES) {
            sides.side1()
                    .execute("INSERT INTO %s SELECT i, 0, 'row ' || i FROM generate_series(0, %d) i"
                            .formatted(table, LAST_QUIET));
        }
    }

    /** Each writer has ids of its own, so that none waits for another. */
    public static WriteLoad start(Database database, long seed) {
        WriteLoad load = new WriteLoad();
        Random seeds = new Random(seed);
        load.write(database, seeds, random -> "UPDATE " + table(random) + " SET value = value + 1 WHERE id = 0");
        load.write(database, seeds, random -> change(random, 1, 20));
        load.write(
                database,
                seeds,
                random -> "BEGIN; SET LOCAL synchronous_commit = off; " + change(random, 21, 40) + "; COMMIT");
        load.write(
                database,
                seeds,
                random -> "BEGIN; %s; SELECT pg_sleep(%d / 1000.0); SAVEPOINT s; %s; %s"
                        .formatted(
                                change(random, 61, 40),
                                random.nextInt(150),
                                change(random, 61, 40),
                                random.nextInt(5) == 0 ? "ROLLBACK" : "COMMIT"));
        return load;
    }

    /** The transactions that have ended so far. */
    public long writes() {
        return writes.get();
    }

    /** Stops writing; fails if a writer has failed. */
    @Override
    public void close() {
        stopped = true;
        writers.forEach(CompletableFuture::join);
    }

    private static String table(Random random) {
        return TABLES.get(random.nextInt(TABLES.size()));
    }

    /** Keys and values are few, so that a row often comes back as it was before. */
    private static String change(Random random, int firstId, int ids) {
        String statement = switch (random.nextInt(6)) {
            case 0, 1 -> "INSERT INTO %1$s VALUES (%2$d, %4$d, 'new') ON CONFLICT DO NOTHING";
            case 2 -> "UPDATE %1$s SET value = %4$d WHERE id = %2$d";
            case 3 -> "DELETE FROM %1$s WHERE id = %2$d";
            case 4 -> "UPDATE %1$s SET id = %3$d WHERE id = %2$d AND NOT EXISTS (SELECT FROM %1$s WHERE id = %3$d)";
            default -> "DELETE FROM %1$s WHERE id = %2$d; INSERT INTO %1$s VALUES (%2$d, %4$d, 'new')";
        };
        return statement.formatted(
                table(random), firstId + random.nextInt(ids), firstId + random.nextInt(ids), random.nextInt(3));
    }

    private void write(Database database, Random seeds, Function<Random, String> next) {
        Random random = new Random(seeds.nextLong());
        Runnable writer = () -> {
            try (Connection connection = database.connect();
                    Statement statement = connection.createStatement()) {
                while (!stopped) {
                    statement.execute(next.apply(random));
                    writes.incrementAndGet();
                    LockSupport.parkNanos(random.nextInt(6_000_000));
                }
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        };
        writers.add(CompletableFuture.runAsync(writer, work -> new Thread(work, "load").start()));
    }
}

package io.pgcmp.bench;

import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The two servers. Each workload is loaded once, into a database that races share and do not change. */
record Servers(Server side1, Server side2) implements AutoCloseable {
    /** Autovacuum and checkpoints would count as a contender's CPU time. */
    private static final String[] SETTINGS = {
        "shared_buffers=1GB", "max_wal_size=8GB", "checkpoint_timeout=1d", "autovacuum=off"
    };

    private static final String COPY = "changing";

    static Servers start(@Nullable Path directory) {
        Servers servers = directory == null
                ? new Servers(Server.start(SETTINGS), Server.start(SETTINGS))
                : new Servers(
                        Server.startIn(directory.resolve("side1"), SETTINGS),
                        Server.startIn(directory.resolve("side2"), SETTINGS));
        // An interrupted run may have left a subscription, whose slot would hold back WAL.
        servers.copies().close();
        return servers;
    }

    /** Restarts both with the usual settings and these. */
    void restart(String... settings) {
        for (Server server : List.of(side1, side2)) {
            server.restart(
                    Stream.concat(Stream.of(SETTINGS), Stream.of(settings)).toArray(String[]::new));
        }
    }

    /** The databases that hold a workload, with their files in the kernel's cache. */
    Sides holding(Workload workload) {
        Workload reference = workload.differing(0);
        CompletableFuture<Database> first =
                CompletableFuture.supplyAsync(() -> database(side1, reference.databaseName(), reference::load));
        Database second = database(side2, workload.databaseName(), workload::load);
        return new Sides(first.join(), second);
    }

    /** Loads under another name, so that a database which exists is whole. */
    static Database database(Server server, String name, Consumer<Database> load) {
        Database postgres = server.database("postgres");
        if (!postgres.isTrue("SELECT true FROM pg_database WHERE datname = '" + name + "'")) {
            System.err.println("bench: loading " + name);
            server.database("loading").close();
            postgres.execute("CREATE DATABASE loading");
            load.accept(server.database("loading"));
            postgres.execute("ALTER DATABASE loading RENAME TO " + name);
        }
        return warm(server.database(name));
    }

    /** The databases that {@link #copyOf} makes. */
    Sides copies() {
        return new Sides(side1.database(COPY), side2.database(COPY));
    }

    static Sides copyOf(Sides originals) {
        return new Sides(copyOf(originals.side1()), copyOf(originals.side2()));
    }

    /** A copy that may be changed. It replaces the server's previous one. */
    static Database copyOf(Database original) {
        Database copy = original.server().database(COPY);
        copy.close();
        String quickly = original.server().majorVersion() >= 15 ? " STRATEGY file_copy" : "";
        original.server()
                .database("postgres")
                .execute("CREATE DATABASE " + COPY + " TEMPLATE " + original.name() + quickly);
        return warm(copy);
    }

    private static Database warm(Database database) {
        database.execute("""
                CREATE EXTENSION IF NOT EXISTS pg_prewarm;
                SELECT sum(pg_prewarm(oid, 'read')) FROM pg_class WHERE relkind IN ('r', 'i', 't') AND relpages > 100;
                CHECKPOINT""");
        return database;
    }

    @Override
    public void close() {
        try (side1) {
            side2.close();
        }
    }
}

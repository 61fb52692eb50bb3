package io.pgcmp.testdata;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;

/** Drops a database, and first whatever makes DROP DATABASE refuse. */
final class Teardown {
    private static final String OBJECT_IN_USE = "55006";

    private final Database database;
    private final Database postgres;
    private final String name;

    Teardown(Database database) {
        this.database = database;
        this.postgres = database.server().database("postgres");
        this.name = "$name$" + database.name() + "$name$";
    }

    void run() {
        if (!postgres.isTrue("SELECT NOT pg_is_in_recovery() FROM pg_database WHERE datname = " + name)) {
            return;
        }
        // Sessions go first: they may hold locks that the rest would wait for.
        String script = statements("""
                SELECT format('ROLLBACK PREPARED %%L', gid) FROM pg_prepared_xacts WHERE database = %1$s
                UNION ALL
                SELECT format('ALTER SUBSCRIPTION %%1$I DISABLE; ALTER SUBSCRIPTION %%1$I SET (slot_name = NONE);
                               DROP SUBSCRIPTION %%1$I', subname)
                FROM pg_subscription s JOIN pg_database d ON d.oid = s.subdbid WHERE datname = %1$s
                """);
        if (!script.isEmpty()) {
            database.execute("SET default_transaction_read_only = off; SET synchronous_commit = local;" + script);
        }
        Await.until("database " + database.name() + " to be dropped", this::drop);
    }

    private String statements(String query) {
        return postgres.rows(endSessions() + query.formatted(name)).stream()
                .map(row -> row.get(0))
                .collect(joining(";"));
    }

    /** DROP DATABASE takes idle slots with it, but a subscriber that is still there may get to its slot first. */
    private boolean drop() {
        try {
            postgres.execute(endSessions() + "SET synchronous_commit = local; DROP DATABASE \""
                    + database.name().replace("\"", "\"\"") + "\"");
            return true;
        } catch (IllegalStateException e) {
            if (e.getCause() instanceof SQLException cause && OBJECT_IN_USE.equals(cause.getSQLState())) {
                return false;
            }
            throw e;
        }
    }

    private String endSessions() {
        return "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND datname = "
                + name + ";";
    }
}

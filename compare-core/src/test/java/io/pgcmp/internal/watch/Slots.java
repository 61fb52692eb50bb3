package io.pgcmp.internal.watch;

import io.pgcmp.testdata.Database;

/** A watcher's slots in one database. */
final class Slots {
    static final String FROM =
            " FROM pg_replication_slots WHERE database = current_database() AND slot_name ~ '^pgcmp_'";

    private Slots() {}

    static void awaitNone(Database database) {
        database.awaitTrue("SELECT count(*) = 0" + FROM);
    }

    /** Ends the session that holds the slot, and with it the stream. */
    static void cut(Database database) {
        database.execute("SELECT pg_terminate_backend(active_pid)" + FROM);
    }
}

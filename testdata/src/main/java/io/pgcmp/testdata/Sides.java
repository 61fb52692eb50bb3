package io.pgcmp.testdata;

import org.jspecify.annotations.Nullable;

/** Two databases to compare: side 1 publishes, side 2 subscribes. Closing drops both. */
public record Sides(Database side1, Database side2) implements AutoCloseable {
    /** Two new, empty databases on the shared servers. */
    public static Sides create() {
        return create(Server.shared(1), Server.shared(2));
    }

    public static Sides create(Server server1, Server server2) {
        return new Sides(server1.createDatabase(), server2.createDatabase());
    }

    /** Runs the script on side 1, then on side 2. */
    public void both(String sql) {
        side1.execute(sql);
        side2.execute(sql);
    }

    /** The slot on side 1 that {@link #subscribe} makes. Slot names are server-wide, so it holds side 2's name. */
    public String slot() {
        return "sub_" + side2.name();
    }

    /** Subscribes side 2, under the name {@code sub}, to publications of side 1, and waits for the initial copy. */
    public void subscribe(String... publications) {
        subscribeWith("enabled = true", publications);
    }

    /** The same with CREATE SUBSCRIPTION's options, such as {@code copy_data = false}. */
    public void subscribeWith(String options, String... publications) {
        // CREATE SUBSCRIPTION would wait for itself, making the slot, if both sides were on one server.
        side1.execute("SELECT pg_create_logical_replication_slot('" + slot() + "', 'pgoutput')");
        side2.execute(
                "CREATE SUBSCRIPTION sub CONNECTION '%s' PUBLICATION %s WITH (create_slot = false, slot_name = %s, %s)"
                        .formatted(side1.dsn(), String.join(", ", publications), slot(), options));
        if (side2.isTrue("SELECT subenabled FROM pg_subscription WHERE subslotname = '" + slot() + "'")) {
            awaitApplied();
        }
    }

    /** Waits until side 2, a subscriber or a physical standby, shows all that side 1 has committed. */
    public void awaitApplied() {
        if (side2.isTrue("SELECT pg_is_in_recovery()")) {
            side2.awaitTrue("SELECT pg_last_wal_replay_lsn() >= '" + mark() + "'");
            return;
        }
        awaitSubscriber("SELECT NOT EXISTS (SELECT FROM pg_subscription_rel WHERE srsubstate <> 'r')");
        awaitSubscriber("""
                SELECT bool_and(EXISTS (SELECT FROM pg_stat_subscription WHERE subid = s.oid AND latest_end_lsn >= '%s'))
                FROM pg_subscription s JOIN pg_database d ON d.oid = s.subdbid
                WHERE d.datname = current_database() AND s.subconninfo ~ '\\m%s\\M'
                """.formatted(mark(), side1.name()));
    }

    @Override
    public void close() {
        try (side1) {
            side2.close();
        }
    }

    /** An apply worker brings its tables' states and its position up to date only when it hears from side 1. */
    private void awaitSubscriber(String condition) {
        Await.until(condition, () -> {
            mark();
            return side2.isTrue(condition);
        });
    }

    /**
     * Writes and flushes a WAL record, and returns its end: a position that even an idle side 2 reaches. It is written in
     * another database, since before 15 an empty transaction is sent in place of the keepalive that is waited for.
     */
    private @Nullable String mark() {
        return side1.server()
                .database("postgres")
                .value("SET synchronous_commit = local; SELECT pg_logical_emit_message(true, 'fixture', '')");
    }
}

package io.pgcmp.replication;

import io.pgcmp.catalog.Table;
import io.pgcmp.catalog.Tables;
import io.pgcmp.connect.Connections;
import io.pgcmp.connect.Fields;
import io.pgcmp.connect.Sessions;
import io.pgcmp.connect.Settings;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Sql;
import io.pgcmp.model.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads how far side 1 has written and side 2 has applied, for one table. Positions are bytes of WAL. */
public final class ReplicationProgress {
    /**
     * The insert position, since {@code pg_current_wal_lsn()} can lie behind a visible commit. At the start of a page
     * it points past the page's header, which no reader of idle WAL ever reaches.
     */
    public static final String WRITTEN = """
            (SELECT at - CASE WHEN at % segment = 40 THEN 40 WHEN at % page = 24 THEN 24 ELSE 0 END
             FROM (SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_insert_lsn() END - '0/0' AS at,
                          pg_size_bytes(current_setting('wal_segment_size')) AS segment,
                          current_setting('wal_block_size')::int AS page OFFSET 0) wal)""";

    private static final String SIDE1 = """
            WITH writer AS (
              SELECT DISTINCT virtualtransaction AS id, (SELECT state FROM pg_stat_get_activity(l.pid) WHERE l.pid IS NOT NULL) AS state
              FROM pg_locks l WHERE mode = 'RowExclusiveLock' AND granted AND relation IN %2$s
                AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
            SELECT %1$s AS written, ARRAY(SELECT id FROM writer) AS writers,
                   ARRAY(SELECT id FROM writer WHERE state IS DISTINCT FROM 'idle in transaction') AS committing,
                   ARRAY(SELECT coalesce((SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE slot_name = slot), -1)::text
                         FROM unnest(%3$s) WITH ORDINALITY s(slot, place) ORDER BY place) AS confirmed""";

    /** {@code latest_end_lsn} means applied, where {@code received_lsn} is set before applying. */
    private static final String SUBSCRIPTIONS = """
            SELECT name, coalesce(max(w.latest_end_lsn - '0/0') FILTER (WHERE w.relid IS NULL), -1) AS applied,
                   coalesce(max(w.received_lsn - '0/0'), -1) AS received, bool_or(w.pid IS NOT NULL AND w.relid IS NULL) AS running,
                   bool_or((SELECT bool_or(subenabled) FROM pg_subscription WHERE subname = name)) AS enabled,
                   bool_or(EXISTS (SELECT FROM pg_subscription_rel WHERE srsubid = w.subid AND srsubstate <> 'r'
                                   AND (srrelid IN %2$s OR srrelid IN (SELECT pg_partition_ancestors(%3$s))))) AS copying
            FROM unnest(%1$s) WITH ORDINALITY s(name, place)
            LEFT JOIN pg_stat_subscription w ON w.subname = name AND w.subid IN (SELECT srsubid FROM pg_subscription_rel)
            GROUP BY name, place ORDER BY place""";

    private final ReplicationMode link;
    private final Settings settings;
    private final Pair<String> queries;

    /** A failing worker is started again and again, so one reading may well find it running. */
    private final Set<String> seenStopped = new HashSet<>();

    public ReplicationProgress(TableReplication replication, Pair<Table> tables, Duration lockTimeout) {
        link = replication.mode();
        settings = Settings.plain(lockTimeout);
        List<Subscription> subscriptions = replication.subscriptions();
        Pair<Long> oids = tables.map(table -> table.relation().oid());
        Pair<String> trees = oids.map(Tables.TREE::formatted);
        queries = new Pair<>(
                SIDE1.formatted(
                        WRITTEN,
                        trees.side1(),
                        Sql.array(subscriptions.stream().map(Subscription::slot).toList())),
                link == ReplicationMode.SUBSCRIPTION
                        ? SUBSCRIPTIONS.formatted(
                                Sql.array(subscriptions.stream()
                                        .map(Subscription::name)
                                        .toList()),
                                trees.side2(),
                                oids.side2())
                        : "SELECT " + WRITTEN + " AS applied, " + WRITTEN + " AS received, false AS copying, "
                                + "CASE WHEN pg_is_in_recovery() THEN pg_is_wal_replay_paused() END AS paused");
    }

    /** Uses transactions of its own. */
    public LsnSample read(Sessions sessions) {
        return reading(sessions.both(session -> session.once(settings, queries.get(session.side()))));
    }

    /** Reads side 1 in its open transaction. */
    public LsnSample readWithin(Sessions sessions) {
        return reading(new Pair<>(
                sessions.side1().query(queries.side1()), sessions.side2().once(settings, queries.side2())));
    }

    private LsnSample reading(Pair<List<Fields>> answers) {
        Fields side1 = answers.side1().get(0);
        long written = side1.number("written");
        long applied = Long.MAX_VALUE;
        long received = -1;
        List<String> troubles = new ArrayList<>();
        for (int i = 0; link != ReplicationMode.BY_TIME && i < answers.side2().size(); i++) {
            Fields row = answers.side2().get(i);
            long position = row.number("applied");
            if (link == ReplicationMode.SUBSCRIPTION) {
                // The worker's figure waits for a keepalive, and the slot's for a flush; either is proof.
                position = Math.max(
                        position, Long.parseLong(side1.list("confirmed").get(i)));
                troubles.addAll(troubles(row));
            } else if (row.flag("paused")) {
                troubles.add("replay is paused on side 2");
            }
            if (position >= 0 && position < written) {
                troubles.add("side 2 is " + Units.size(written - position) + " of WAL behind");
            }
            applied = Math.min(applied, row.flag("copying") ? -1 : position);
            received = Math.max(received, Math.max(position, row.number("received")));
        }
        return new LsnSample(written, applied, received, side1.list("writers"), side1.list("committing"), troubles);
    }

    private List<String> troubles(Fields subscription) {
        String name = "subscription " + Sql.name(subscription.text("name"));
        List<String> troubles = new ArrayList<>();
        if (!subscription.flag("running")) {
            seenStopped.add(name);
        }
        if (!subscription.flag("enabled")) {
            troubles.add(name + " is disabled");
        } else if (seenStopped.contains(name)) {
            troubles.add("the worker of " + name + " has stopped and may be failing; see side 2's log");
        }
        if (subscription.flag("copying")) {
            troubles.add(name + " is still copying the table");
        }
        return troubles;
    }

    /**
     * Between side 1's snapshot and side 2's, gives side 2 a little time to apply what the first shows. That keeps the
     * candidates few. Returns whether it has.
     */
    public boolean catchUp(Sessions sessions, Connections connections, Duration most) {
        long deadline = System.nanoTime() + most.toNanos();
        LsnSample first = readWithin(sessions);
        for (LsnSample now = first; !now.hasDelivered(first); now = readWithin(sessions)) {
            if (System.nanoTime() - deadline >= 0) {
                return false;
            }
            connections.sleep(Duration.ofMillis(2));
        }
        return true;
    }
}

package io.pgcmp.internal.replication;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reads how far each side has written and the other has applied, for one table. One thread uses it at a time. */
public final class ReplicationProgress {
    /**
     * The insert LSN, since {@code pg_current_wal_lsn()} can lie behind a visible commit. At the start of a page
     * it points past the page's header, which no reader of idle WAL ever reaches.
     */
    public static final String WRITTEN = """
            (SELECT at - CASE WHEN at % segment = 40 THEN 40 WHEN at % page = 24 THEN 24 ELSE 0 END
             FROM (SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_insert_lsn() END - '0/0' AS at,
                          pg_size_bytes(current_setting('wal_segment_size')) AS segment,
                          current_setting('wal_block_size')::int AS page OFFSET 0) wal)""";

    private static final String WRITES = """
            WITH writer AS (
                SELECT DISTINCT virtualtransaction AS id, (SELECT state FROM pg_stat_get_activity(l.pid) WHERE l.pid IS NOT NULL) AS state
                FROM pg_locks l WHERE mode = 'RowExclusiveLock' AND granted AND relation IN %2$s
                  AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
            SELECT %1$s AS written, ARRAY(SELECT id FROM writer) AS writers,
                   ARRAY(SELECT id FROM writer WHERE state IS DISTINCT FROM 'idle in transaction') AS committing""";

    private static final String END_OF_COMMITS = """
            SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()
                        WHEN interval '%d ms' > 3 * current_setting('wal_writer_delay')::interval THEN pg_current_wal_flush_lsn()
                        ELSE pg_current_wal_insert_lsn() END - '0/0' AS lsn""";

    private static final String REPLAY = "SELECT " + WRITTEN
            + " AS replayed, CASE WHEN pg_is_in_recovery() THEN pg_is_wal_replay_paused() END AS paused";

    /**
     * What the two ends of one direction said at about one time.
     *
     * @param workers one for each subscription
     */
    private record DirectionState(ResultRow writes, Map<String, ReplicationSlot> slots, List<ApplyWorker> workers) {
        long written() {
            return writes.number("written");
        }
    }

    private final TableReplication replication;
    private final SessionSettings settings;

    /** Each side's subscriptions to the other whose LSNs count. */
    private final Pair<List<Subscription>> subscriptions;

    private final Pair<String> queries;
    private final Map<Side, DirectionState> previous = new EnumMap<>(Side.class);

    /** A failing worker is started again and again, so one sample may well find it running. */
    private final Set<String> seenStopped = new HashSet<>();

    /** A worker that has once been beyond the other side's LSN has another publisher. */
    private final Set<String> seenAhead = new HashSet<>();

    /** A worker that has once shown the very LSN of the other side, or of its slot there, reads from that side. */
    private final Set<String> seenExact = new HashSet<>();

    public ReplicationProgress(TableReplication replication, Pair<Table> tables, Duration lockTimeout) {
        this.replication = replication;
        settings = SessionSettings.plain(lockTimeout);
        subscriptions = new Pair<>(replication.upstream(), replication.downstream())
                .map(all -> all.stream()
                        .filter(each -> each.tied() && replication.mode() == ReplicationMode.SUBSCRIPTION)
                        .map(TableSubscription::subscription)
                        .toList());
        queries = Pair.of(side -> query(side, tables.get(side).relation().oid()));
    }

    /** A result for each of the side's workers; then, if it publishes, one for its writes and one for its slots. */
    private String query(Side side, long table) {
        String tree = TableReader.TREE.formatted(table);
        List<String> queries = new ArrayList<>();
        for (Subscription subscription : subscriptions.get(side)) {
            queries.add(ApplyWorker.query(
                    subscription, "relid IN " + tree + " OR relid IN (SELECT pg_partition_ancestors(" + table + "))"));
        }
        if (side == Side.ONE || !subscriptions.side1().isEmpty()) {
            queries.add(WRITES.formatted(replication.readsLsn().get(side) ? WRITTEN : "-1", tree));
            queries.add(ReplicationSlot.QUERY);
        } else if (replication.mode() == ReplicationMode.STANDBY) {
            queries.add(REPLAY);
        }
        return String.join("; ", queries);
    }

    /**
     * An LSN beyond every commit that a server showed so long ago. Even an asynchronous commit is flushed within three
     * times {@code wal_writer_delay}. What is unflushed after that belongs to open transactions, and can stay so for 15
     * seconds, in which no subscriber can reach it. Reads in the session's open transaction.
     */
    public static long endOfCommits(Session session, Duration ago) {
        return session.one(END_OF_COMMITS.formatted(ago.toMillis())).number("lsn");
    }

    /** Whether a worker was not running in any sample so far. */
    public boolean hasSeenWorkerStopped() {
        return !seenStopped.isEmpty();
    }

    /** Uses transactions of its own. */
    public LsnSample read(SessionPair sessions) {
        return sample(() -> sessions.both(this::ask));
    }

    /** Reads side 1 in its open transaction. */
    public LsnSample readWithin(SessionPair sessions) {
        return readWithin(sessions, Side.ONE);
    }

    /** Reads one side in its open transaction. */
    public LsnSample readWithin(SessionPair sessions, Side open) {
        return sample(() ->
                Pair.of(side -> side == open ? sessions.get(side).script(queries.get(side)) : ask(sessions.get(side))));
    }

    private List<List<ResultRow>> ask(Session session) {
        String sql = queries.get(session.side());
        return sql.isEmpty() ? List.of() : session.begin(settings, sql + "; COMMIT");
    }

    /** The first answers have no earlier ones to be held against, and may fail that test by a race alone. */
    private LsnSample sample(Supplier<Pair<List<List<ResultRow>>>> answers) {
        boolean first = previous.isEmpty();
        LsnSample sample = sample(answers.get());
        return first && sample.applied() < 0 && replication.mode() == ReplicationMode.SUBSCRIPTION
                ? sample(answers.get())
                : sample;
    }

    private LsnSample sample(Pair<List<List<ResultRow>>> answers) {
        List<String> troubles = new ArrayList<>();
        LsnSample back = subscriptions.side1().isEmpty() ? null : direction(Side.TWO, answers, troubles, null);
        return direction(Side.ONE, answers, troubles, back);
    }

    private LsnSample direction(
            Side from, Pair<List<List<ResultRow>>> answers, List<String> troubles, @Nullable LsnSample back) {
        Side to = from.other();
        List<List<ResultRow>> source = answers.get(from);
        List<ApplyWorker> workers = answers.get(to).stream()
                .limit(subscriptions.get(to).size())
                .map(ApplyWorker::of)
                .toList();
        Map<String, ReplicationSlot> slots = ReplicationSlot.byName(source.get(source.size() - 1));
        DirectionState now = new DirectionState(source.get(source.size() - 2).get(0), slots, workers);
        DirectionState before = requireNonNullElse(previous.put(from, now), now);

        long applied = replication.mode() == ReplicationMode.UNKNOWN_SOURCE ? -1 : Long.MAX_VALUE;
        long received = -1;
        for (int i = 0; i < now.workers.size(); i++) {
            long lsn = appliedLsn(from, i, before, now, troubles);
            applied = Math.min(applied, lsn);
            received = Math.max(received, Math.max(lsn, now.workers.get(i).received()));
        }
        if (replication.mode() == ReplicationMode.STANDBY) {
            ResultRow standby = answers.side2().get(0).get(0);
            applied = received = standby.number("replayed");
            if (standby.flag("paused")) {
                troubles.add("replay is paused on side 2");
            }
        }
        if (applied >= 0 && applied < now.written()) {
            troubles.add(to + " is " + Units.size(now.written() - applied) + " of WAL behind");
        }
        SourceDoubt doubt = replication.doubt();
        SourceDoubt.UnexplainedSlots unexplained = doubt == null ? null : doubt.unexplained();
        if (unexplained != null && unexplained.side() == from) {
            for (ReplicationSlot slot : now.slots.values()) {
                if (slot.active()
                        && slot.confirmedLsn() < now.written()
                        && unexplained.slots().contains(slot.name())) {
                    applied = Math.min(applied, slot.confirmedLsn());
                    troubles.add("the reader of slot " + Sql.name(slot.name()) + " is behind");
                }
            }
        } else if (replication.mode() == ReplicationMode.UNKNOWN_SOURCE) {
            troubles.add(requireNonNull(doubt).cause()
                    + ". Give --settle to go by time, or --as-is if nothing is on its way");
        }
        List<String> writers = now.writes.list("writers");
        return new LsnSample(now.written(), applied, received, writers, now.writes.list("committing"), troubles, back);
    }

    /**
     * What one subscription has applied, or -1. That is known only while its worker holds the slot: both are active,
     * and the worker's LSN lies between the slot's and the publisher's. Each bound is taken across two samples, since
     * the sides are not read at one instant.
     */
    private long appliedLsn(Side from, int place, DirectionState before, DirectionState now, List<String> troubles) {
        Subscription subscription = subscriptions.get(from.other()).get(place);
        String name = subscription + (from == Side.ONE ? "" : " of side 1");
        String slotName = Objects.toString(subscription.slot(), "");
        ReplicationSlot slot = now.slots.get(slotName);
        ApplyWorker worker = now.workers.get(place);
        if (!worker.running()) {
            seenStopped.add(name);
        }
        if (slot != null && slot.lost()) {
            troubles.add("the slot of " + name + " has lost WAL that it needs");
        } else if (!worker.enabled()) {
            troubles.add(name + " is disabled");
        } else if (seenStopped.contains(name)) {
            troubles.add("the worker of " + name + " has stopped and may be failing; see " + from.other() + "'s log");
        }
        if (worker.copying()) {
            troubles.add(name + " is still copying the table");
        }
        if (!worker.running() || worker.copying()) {
            return -1;
        }
        boolean showsLsn = subscription.isNative();
        if (from == Side.ONE && replication.side1InRecovery() && showsLsn) {
            return worker.applied(); // The slot is on the primary. Settling waits for the standby to reach this LSN.
        }
        ReplicationSlot earlier = before.slots.get(slotName);
        if (slot == null || earlier == null || !slot.active()) {
            troubles.add("the worker of " + name + " is not reading its slot on " + from);
            return -1;
        }
        if (!showsLsn) {
            return slot.confirmedLsn();
        }
        ApplyWorker previousWorker = before.workers.get(place);
        if (!before.equals(now) && previousWorker.received() > now.written()) {
            seenAhead.add(name);
        }
        if (earlier.confirmedLsn() > worker.received() || seenAhead.contains(name)) {
            troubles.add("the LSNs of " + name + " are not those of its slot on " + from);
            return -1;
        }
        if (worker.received() > now.written()) {
            return before.equals(now) ? -1 : previousWorker.applied(); // The next sample tells whether it was a race.
        }
        if (LongStream.of(before.written(), now.written(), earlier.confirmedLsn(), slot.confirmedLsn())
                .anyMatch(lsn -> lsn == worker.received() || lsn == previousWorker.received())) {
            seenExact.add(name);
        }
        // The slot's figure waits for a flush, and the worker's for a keepalive. The worker's alone is not enough while
        // it only lies somewhere within the lag, as that of a chain's last link can by chance.
        long confirmed = Math.min(slot.confirmedLsn(), worker.received());
        return seenExact.contains(name) ? Math.max(worker.applied(), confirmed) : confirmed;
    }

    /**
     * Between side 1's snapshot and side 2's, gives side 2 a little time to apply what the first shows. That keeps the
     * candidates few. Returns whether it has.
     */
    public boolean catchUp(SessionPair sessions, SessionPool sessionPool, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        Stopwatch sinceSnapshot = Stopwatch.start();
        LsnSample now = readWithin(sessions);
        for (long awaited = now.written(), millis = 2; now.applied() < awaited; millis = Math.min(millis + 1, 50)) {
            if (deadline.hasPassed()) {
                return false;
            }
            sessionPool.sleep(Duration.ofMillis(millis));
            awaited = Math.min(awaited, endOfCommits(sessions.side1(), sinceSnapshot.elapsed()));
            now = readWithin(sessions);
        }
        return true;
    }
}

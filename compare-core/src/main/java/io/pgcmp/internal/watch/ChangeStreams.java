package io.pgcmp.internal.watch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.replication.ChangeStream;
import io.pgcmp.internal.replication.ReplicationProgress;
import io.pgcmp.internal.replication.SlotCapacity;
import io.pgcmp.internal.replication.WalPosition;
import io.pgcmp.internal.run.Retry;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.sql.RefusableValues;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The two sides' change streams, and the limits that keep their slots from doing harm. */
final class ChangeStreams {
    private static final Duration GUARD_INTERVAL = Duration.ofMillis(500);
    private static final Duration SLOW_CREATION = Duration.ofSeconds(3);

    /** The plugin's library is not installed, or another session has just taken the last slot. */
    private static final Set<String> NO_SLOT_STATES = Set.of("58P01", "53400");

    private final RunContext context;
    private final WatchSettings settings;
    private final SessionSettings sessionSettings;
    private final RefusableValues lsnOfSide1;
    private final Map<Side, ChangeStream> streams = new ConcurrentHashMap<>();

    /** When to say what the creation of a slot is waiting for; null if that is not due. */
    private volatile @Nullable Deadline slowCreation;

    private @Nullable SessionPair sessions;

    ChangeStreams(RunContext context, WatchSettings settings) {
        this.context = context;
        this.settings = settings;
        sessionSettings = SessionSettings.plain(context.settings().lockTimeout());
        lsnOfSide1 = new RefusableValues(sessionSettings);
    }

    /**
     * Creates the slots, and runs {@code reader}, which ends only by failing. The slots go with it.
     *
     * @return why the servers give no streams
     */
    String open(Runnable reader) {
        try {
            return context.sessionPool().with(pair -> {
                Optional<String> obstacle = obstacle(pair.side1()).or(() -> obstacle(pair.side2()));
                if (obstacle.isPresent()) {
                    return obstacle.get();
                }
                create(pair);
                sessions = pair;
                reader.run();
                throw new IllegalStateException("the reader of the streams has returned");
            });
        } catch (PgcmpException e) {
            if (sessions != null || !(SqlStates.refused(e) || NO_SLOT_STATES.contains(e.sqlState()))) {
                throw e;
            }
            return e.side() + " gives no replication slot: " + requireNonNullElse(e.serverMessage(), e.getMessage());
        } finally {
            slowCreation = null;
            streams.clear();
        }
    }

    private Optional<String> obstacle(Session session) {
        if (session.isPooled()) {
            throw new PgcmpException(session.side() + " is reached through a connection pooler")
                    .detail("A temporary slot would outlive pgcmp there.")
                    .hint("Connect to the server itself.");
        }
        return SlotCapacity.obstacle(session, sessionSettings);
    }

    /** One after the other, since two databases of one cluster share its slots. */
    private void create(SessionPair pair) {
        slowCreation = Deadline.after(SLOW_CREATION);
        for (Session session : pair.all()) {
            SlotCapacity.obstacle(session, sessionSettings).ifPresent(reason -> {
                throw new PgcmpException(reason).side(session.side()).sqlState("53400");
            });
            ChangeStream stream =
                    new ChangeStream(session, context.sessionPool(), settings.maxSilence(), settings.maxSlotWal());
            streams.put(session.side(), stream);
            stream.create();
        }
        slowCreation = null;
    }

    /** Makes sure that the next {@link #drain} passes all that has been written so far. */
    void flush() {
        retrying("flushing the WAL", pair -> {
            pair.each(session -> WalPosition.flush(session, sessionSettings, context.sessionPool()));
            return true;
        });
    }

    /** Returns the LSNs up to which all changes have been handed over, and are visible. */
    Pair<Long> drain(Function<Side, ChangeStream.ChangeHandler> handlers) {
        return requireNonNull(sessions)
                .both(session -> requireNonNull(streams.get(session.side())).drain(handlers.apply(session.side())));
    }

    /**
     * Texts that change whenever a transaction that has written ends, in any database of that side's cluster. A standby's
     * would not, since it lists no running transaction, but a standby has no stream.
     */
    Pair<String> snapshots() {
        return Pair.of(side -> query(side, "SELECT txid_current_snapshot()::text AS snapshot")
                .get(0)
                .text("snapshot"));
    }

    /**
     * Runs in the slot's session if there is one, so a server that has no connection to spare does not keep a slot from
     * being drained.
     */
    List<ResultRow> query(Side side, String sql) {
        ChangeStream stream = streams.get(side);
        return stream != null
                ? stream.query(sql)
                : retrying("the catalogs", pair -> pair.get(side).once(sessionSettings, sql));
    }

    /** The LSNs for a generation without streams. Only side 1's is shown, and it is negative if the server does not tell. */
    Pair<Long> lsnsWithoutSlots() {
        Map<String, String> wanted = Map.of("lsn", ReplicationProgress.WRITTEN);
        ResultRow read = retrying("the catalogs", pair -> lsnOfSide1.read(pair.side1(), wanted));
        return new Pair<>(read.numberOr("lsn", -1), -1L);
    }

    /** Goes on until the run is stopped, and fails if a slot keeps too much WAL. */
    void guard() {
        context.sessionPool().repeatEvery(GUARD_INTERVAL, () -> {
            Deadline slow = slowCreation;
            if (slow != null && slow.hasPassed()) {
                slowCreation = null;
                context.listener()
                        .notice("waiting: a slot can start only once the open transactions of its server have ended");
            }

            streams.forEach(this::checkRetainedWal);
        });
    }

    private void checkRetainedWal(Side side, ChangeStream stream) {
        long bytes = stream.retainedWal(
                sql -> retrying("the slots", pair -> pair.get(side).once(sessionSettings, sql)));
        if (bytes > settings.maxSlotWal()) {
            throw new PgcmpException("gave up the slot on " + side + ", which kept " + Units.size(bytes) + " of WAL")
                    .hint("Look for a long transaction, or raise --max-slot-wal.")
                    .retryable();
        }
    }

    private <T> T retrying(String what, Function<SessionPair, T> work) {
        return new Retry(context.sessionPool(), context.listener()).with(what, work);
    }
}

package io.pgcmp.internal.replication;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.PgcmpException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.LongPredicate;

/**
 * One side's committed changes, from a temporary slot that ends with its session. The slot is read through SQL, since a
 * walsender can be taken for a synchronous standby, and would then acknowledge or delay commits. One thread reads it,
 * and any other may ask for {@link #retainedWal}.
 */
public final class ChangeStream {
    /** Hears of each transaction's changes, and then of its commit. */
    public interface ChangeHandler {
        void change(DecodedChange change);

        void commit(long endLsn);
    }

    /** A row can be a gigabyte long, and its key is mostly at its start. */
    private static final int MAX_LINE = 4 << 20;

    private static final Duration POLL_INTERVAL = Duration.ofMillis(5);

    /** Messages are left out, since their content need not be text. */
    private static final String CHANGES = """
            SELECT CASE WHEN octet_length(data) > %3$d THEN left(data, %3$d) ELSE data END, octet_length(data) > %3$d,
                   CASE WHEN starts_with(data, 'COMMIT') THEN lsn - '0/0' END, xid
              FROM pg_logical_slot_get_changes(%1$s, %2$s, NULL, 'skip-empty-xacts', '0')
             WHERE starts_with(data, %4$s) OR starts_with(data, 'COMMIT')""";

    /**
     * The server puts all the text of a reading into a temporary file before it sends any, and never splits a transaction.
     * Only a superuser may limit that file. Where nobody has, a limit on the time stands in.
     */
    private static final String LIMIT_TEXT = """
            SELECT CASE WHEN current_setting('is_superuser')::bool
                        THEN set_config('temp_file_limit', least(nullif(bytes, -1) / 1024, %d, 2147483647)::text, true)
                        WHEN bytes = -1 THEN set_config('statement_timeout', least(%d, 2147483647)::text, true) END
              FROM pg_size_bytes(current_setting('temp_file_limit')) bytes""";

    private static final long DECODED_BYTES_PER_MILLI = 64 << 10;
    private static final long MIN_MILLIS_TO_DECODE = 10_000;

    /** Either limit was reached. */
    private static final Set<String> LIMIT_STATES = Set.of("53400", "57014");

    private static final String SNAPSHOT = """
            SELECT txid_snapshot_xmin(s) AS oldest, txid_snapshot_xmax(s) AS next,
                   ARRAY(SELECT (txid_snapshot_xip(s) % 4294967296)::text) AS running
              FROM txid_current_snapshot() s""";

    private static final String RETAINED_WAL =
            "SELECT max(pg_current_wal_insert_lsn() - restart_lsn) AS bytes FROM pg_replication_slots WHERE slot_name = ";

    private final String slot =
            "pgcmp_watch_" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    private final Session session;
    private final SessionPool sessionPool;
    private final String timeouts;
    private final String limitText;
    private final ReentrantLock inUse = new ReentrantLock();
    private boolean created;
    private long position;

    /**
     * Takes the session for good: abort it to drop the slot.
     *
     * @param maxSilence after so long without a word from this process, the server ends the session
     * @param maxText about how many bytes of decoded text the server may hold at once
     */
    public ChangeStream(Session session, SessionPool sessionPool, Duration maxSilence, long maxText) {
        limitText =
                LIMIT_TEXT.formatted(maxText / 1024, Math.max(MIN_MILLIS_TO_DECODE, maxText / DECODED_BYTES_PER_MILLI));
        this.session = session;
        this.sessionPool = sessionPool;
        long millis = Math.min(Integer.MAX_VALUE, maxSilence.toMillis());
        timeouts = "SET LOCAL idle_in_transaction_session_timeout = " + millis + "; SET LOCAL tcp_user_timeout = "
                + millis;
    }

    /**
     * Creates the slot. Each transaction is then either visible to every new snapshot, or yet to come in the stream.
     * The server waits for the transactions that are open at first, but that is not enough:
     *
     * <ol>
     *   <li>T begins while the slot is being created, writes its commit record, and waits for a synchronous standby.
     *   <li>The slot becomes consistent. T's commit lies before its start, and is never decoded.
     *   <li>We compare the table, and do not see T.
     * </ol>
     *
     * So this also waits for those that are open afterwards.
     */
    public void create() {
        inUse.lock();
        try {
            session.begin(
                    "ISOLATION LEVEL READ COMMITTED READ ONLY",
                    settings(),
                    timeouts + "; SELECT FROM pg_create_logical_replication_slot(" + Sql.literal(slot)
                            + ", 'test_decoding', true)");
            created = true;
            rest();
            long own = session.one("SET LOCAL synchronous_commit = local; SELECT txid_current() AS id")
                    .number("id");
            rest();
            while (session.one(SNAPSHOT).number("oldest") <= own) {
                sessionPool.sleep(POLL_INTERVAL.multipliedBy(4));
            }
            rest();
        } finally {
            inUse.unlock();
        }
    }

    /**
     * Hands over every transaction whose commit is flushed, and returns the LSN up to which that is. It returns only
     * once they are all visible:
     *
     * <ol>
     *   <li>T updates row 7, writes its commit record, and waits for a synchronous standby.
     *   <li>We decode T, read row 7, and find the old version on both sides.
     *   <li>T becomes visible, and side 2 skips it. No stream names row 7 again.
     * </ol>
     */
    public long drain(ChangeHandler handler) {
        inUse.lock();
        try {
            long flushed = WalPosition.flushed(session);
            if (flushed > position) {
                List<Long> invisible = decode(flushed, handler);
                rest();
                while (!invisible.isEmpty() && invisible.stream().anyMatch(running()::test)) {
                    sessionPool.sleep(POLL_INTERVAL);
                }
                position = flushed;
            }
            rest();
            return position;
        } catch (PgcmpException e) {
            if (!LIMIT_STATES.contains(e.sqlState())) {
                throw e;
            }
            throw new PgcmpException(
                            "gave up the slot on " + session.side() + " while decoding: " + e.serverMessage(), e)
                    .hint("Look for a large transaction, or raise --max-slot-wal or the role's temp_file_limit.")
                    .retryable();
        } finally {
            inUse.unlock();
        }
    }

    /** Returns the transactions that were not visible before. Those without changes count too, since DDL looks so. */
    private List<Long> decode(long upTo, ChangeHandler handler) {
        LongPredicate running = running();
        List<Long> invisible = new ArrayList<>();
        String sql = CHANGES.formatted(
                Sql.literal(slot), Sql.literal(WalPosition.text(upTo)), MAX_LINE, Sql.literal(DecodedChange.PREFIX));
        session.script(limitText);
        session.forEachRow(sql, row -> {
            String commitLsn = row.get(2);
            if (commitLsn == null) {
                handler.change(new DecodedChange(requireNonNull(row.get(0)), "t".equals(row.get(1))));
                return;
            }
            handler.commit(Long.parseLong(commitLsn));
            long transaction = Long.parseLong(requireNonNull(row.get(3)));
            if (running.test(transaction)) {
                invisible.add(transaction);
            }
        });
        return invisible;
    }

    /** Tells the transactions that a snapshot taken now does not show as ended. A decoded ID has only 32 bits. */
    private LongPredicate running() {
        ResultRow snapshot = session.one(SNAPSHOT);
        long next = snapshot.number("next");
        Set<String> running = Set.copyOf(snapshot.list("running"));
        return id -> (int) (id - next) >= 0 || running.contains(Long.toString(id));
    }

    /** Runs a query on the catalogs between two readings. If it fails, the slot is lost. */
    public List<ResultRow> query(String sql) {
        inUse.lock();
        try {
            List<ResultRow> rows = session.query(sql);
            rest();
            return rows;
        } finally {
            inUse.unlock();
        }
    }

    /**
     * How many bytes of WAL the server keeps for the slot. Asking also shows the server that this process is not frozen.
     *
     * @param elsewhere runs the query if the slot's own session is busy, as while it waits for a transaction
     */
    public long retainedWal(Function<String, List<ResultRow>> elsewhere) {
        String sql = RETAINED_WAL + Sql.literal(slot);
        boolean free = inUse.tryLock();
        try {
            return (free && created ? query(sql) : elsewhere.apply(sql)).get(0).numberOr("bytes", 0);
        } finally {
            if (free) {
                inUse.unlock();
            }
        }
    }

    /**
     * The session waits in a transaction without a snapshot, which holds nothing back. Every version can put a time
     * limit on that, and there is no moment without one.
     */
    private void rest() {
        session.script("COMMIT; BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY; "
                + settings().sql(session.majorVersion()) + timeouts);
    }

    /** Values are decoded as a comparison prints them. Waiting for a transaction counts as waiting for a lock. */
    private static SessionSettings settings() {
        return SessionSettings.plain(Duration.ZERO);
    }
}

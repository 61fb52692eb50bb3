package io.pgcmp.internal.watch;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.plan.KeySearch;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyDifferences;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table of a watcher: its proof, the keys that have changed since, and what has to be done next. One full comparison
 * or one check of keys runs at a time. Each starts between two readings of the streams, so all that it covers is
 * visible. Thread-safe.
 */
final class WatchedTable {

    /** Above so many keys, one scan is cheaper than looking them up, unless the table is large and has an index. */
    private static final long MANY_KEYS = 100_000;

    private static final Duration MIN_PAUSE = Duration.ofSeconds(5);

    private final String signature;
    private final AtomicLong keyBytes;
    private final Consumer<OpenDifferences> retire;
    private final Map<Side, Long> lastWrite = new EnumMap<>(Side.class);
    private final Map<Side, Long> followedFrom = new EnumMap<>(Side.class);
    private final StreamedKeys streamedKeys;
    private final CatalogHistory catalogs = new CatalogHistory();
    private final boolean scansForKeys;
    private TablePlan plan;

    private ChangedKeys changed;
    private @Nullable TableProof proof;

    /** Why no stream can vouch for the table as it is defined now. */
    private @Nullable String obstacle;

    /** Why it has to be compared in full. Its keys are not collected meanwhile. */
    private @Nullable String unproven = "its first comparison has not ended";

    /** The same reason, while that comparison runs. */
    private @Nullable String comparing;

    /** Kept after a failure that may pass, to be run again. */
    private @Nullable KeyWork work;

    private boolean checking;
    private @Nullable TableResult failed;
    private int failures;
    private Deadline pause = Deadline.after(Duration.ZERO);
    private Deadline recheckOpen = Deadline.after(Duration.ZERO);

    /** {@code retire} is given the differences that the table no longer needs, and closes them. */
    WatchedTable(TablePlan plan, AtomicLong keyBytes, Consumer<OpenDifferences> retire) {
        this.plan = plan;
        this.keyBytes = keyBytes;
        this.retire = retire;
        signature = ProofFiles.signature(plan);
        streamedKeys = new StreamedKeys(plan);
        scansForKeys = !Pair.of(side -> new KeySearch(plan, side)).both(KeySearch::hasIndex);
        changed = new ChangedKeys(keyBytes);
    }

    synchronized TablePlan plan() {
        return plan;
    }

    /** Takes a newer plan, if that compares the same. */
    synchronized boolean adopt(TablePlan newer) {
        boolean same = signature.equals(ProofFiles.signature(newer));
        plan = same ? newer : plan;
        return same;
    }

    /** Returns whether the catalogs have changed since the last call. */
    synchronized boolean sawCatalogs(Pair<StoredTable> now, @Nullable String obstacleNow) {
        obstacle = obstacleNow;
        Optional.ofNullable(obstacleNow).ifPresent(this::invalidate);
        boolean altered = false;
        for (Side side : Side.values()) {
            if (catalogs.add(side, now.get(side))) {
                invalidate("it was altered or rewritten on " + side);
                altered = true;
            }
        }
        return altered;
    }

    /** A transaction has read the table with these partitions. */
    synchronized void readWith(Side side, List<Long> relations) {
        if (!catalogs.knows(side, relations)) {
            invalidate("a partition was attached on " + side);
        }
    }

    synchronized boolean awaitsWriters() {
        return obstacle == null && catalogs.hasEarlierWriters();
    }

    synchronized void invalidate(String reason) {
        if (unproven == null) {
            unproven = reason;
            changed.close();
            changed = new ChangedKeys(keyBytes);
        }
    }

    synchronized void changed(Side side, TextTuple printedKey) {
        add(streamedKeys.pending(side, printedKey));
    }

    private synchronized void add(TextTuple key) {
        if (unproven == null) {
            changed.add(key);
            if (changed.size() > MANY_KEYS
                    && (scansForKeys || changed.size() > plan.size().rows() / 10)) {
                invalidate("so many of its rows changed that one scan is cheaper");
            }
        }
    }

    synchronized void committed(Side side, long endLsn) {
        lastWrite.merge(side, endLsn, Math::max);
    }

    /** Why the table is not followed by key just now. */
    synchronized Optional<String> reason() {
        return Stream.of(obstacle, comparing, unproven).filter(Objects::nonNull).findFirst();
    }

    /** Returns whether a full comparison is due. If so, the caller must start it. */
    synchronized boolean startComparing(Generation generation) {
        if (unproven == null || comparing != null || checking || !pause.hasPassed() || awaitsWriters()) {
            return false;
        }
        dropWork();
        if (obstacle == null) {
            // What was written before its changes were first routed is not known.
            for (Side side : Side.values()) {
                followedFrom.putIfAbsent(side, generation.lsns().get(side));
            }
        }
        comparing = unproven;
        unproven = obstacle;
        return true;
    }

    /** The first failure is not shown, since DDL that the next generation will see is its likely cause. */
    synchronized void compared(TableResult result, OpenDifferences open, Generation generation) {
        unproven = result.error() != null ? comparing : unproven;
        comparing = null;
        if (result.error() != null) {
            retire.accept(open);
            failed = ++failures > 1 ? result : null;
            pause = Deadline.after(
                    failures > 1 ? MIN_PAUSE.multipliedBy(Math.min(failures - 1, 12)) : WatchLoop.INTERVAL);
            return;
        }
        failed = null;
        failures = 0;
        replace(new TableProof(
                UUID.randomUUID().toString(), generation.time(), result.with(List.of()), open, generation));
        // A table that always needs another pass must not keep the servers busy all the time.
        pause = Deadline.after(
                unproven == null ? Duration.ZERO : result.elapsed().multipliedBy(4));
        recheckOpen = Deadline.after(MIN_PAUSE.plus(result.elapsed()));
    }

    /**
     * The check that is due, which the caller must start. A table with nothing to check is verified as it is.
     *
     * @param wanted the generation that someone is waiting for
     */
    synchronized Optional<KeyWork> startChecking(Generation generation, long wanted) {
        TableProof known = proof;
        if (known == null
                || checking
                || reason().isPresent()
                || known.verified().number() >= generation.number()) {
            return Optional.empty();
        }
        boolean rechecksOpen =
                known.open().counts().unsettled() > 0 || (!known.open().isEmpty() && recheckOpen.hasPassed());
        if (work == null && changed.size() == 0 && !rechecksOpen) {
            proof = known.checked(known.open(), generation);
            return Optional.empty();
        }
        if (!pause.hasPassed() && (work != null || known.verified().number() >= wanted)) {
            return Optional.empty();
        }
        if (work == null) {
            work = new KeyWork(this, plan, changed, known.open(), rechecksOpen, generation);
            changed = new ChangedKeys(keyBytes);
        }
        checking = true;
        return Optional.of(work);
    }

    synchronized void checked(KeyWork done, OpenDifferences open, Duration elapsed) {
        replace(requireNonNull(proof).checked(open, done.generation()));
        checking = false;
        dropWork();
        pause = Deadline.after(scansForKeys ? elapsed : Duration.ZERO);
        recheckOpen = done.rechecksOpen() ? Deadline.after(MIN_PAUSE.plus(elapsed.multipliedBy(4))) : recheckOpen;
    }

    /** Unless the failure may pass, a full comparison takes over, and shows it if it lasts. */
    synchronized void checkFailed(PgcmpException failure) {
        checking = false;
        pause = Deadline.after(WatchLoop.INTERVAL);
        if (!SqlStates.isTransient(failure) && !failure.sqlState().equals(SqlStates.LOCK_NOT_AVAILABLE)) {
            invalidate("a check of its changed rows failed");
        }
    }

    /** Such a reading runs beside the checks of keys, so what it finds is only more keys to check. */
    void readAgain(TableResult result, Instant started) {
        KeyDifferences.of(result.differences()).forEach(found -> add(found.key()));
        synchronized (this) {
            if (result.error() != null) {
                invalidate("it could not be read again");
            } else if (proof != null) {
                proof = proof.readAgain(result, started);
            }
        }
    }

    /** Call once nothing runs for the table any more. What was known stays on show. */
    synchronized void lostStreams(String reason) {
        invalidate(reason);
        dropWork();
        comparing = null;
        checking = false;
        lastWrite.clear();
        followedFrom.clear();
        pause = Deadline.after(Duration.ZERO);
    }

    synchronized boolean isBusy() {
        return checking || comparing != null;
    }

    /** Call once nothing runs for the table any more. */
    synchronized void close() {
        invalidate("it is no longer watched"); // Which gives up its keys.
        dropWork();
        replace(null);
    }

    private void dropWork() {
        if (work != null) {
            work.keys().close();
            work = null;
        }
    }

    private void replace(@Nullable TableProof newer) {
        if (proof != null) {
            retire.accept(proof.open());
        }
        proof = newer;
    }

    synchronized TableState state() {
        Pair<ProofFiles.SeenWrites> writes = Pair.of(side -> new ProofFiles.SeenWrites(
                followedFrom.getOrDefault(side, Long.MAX_VALUE), lastWrite.getOrDefault(side, 0L)));
        return new TableState(plan, signature, proof, failed, reason(), obstacle != null, writes);
    }
}

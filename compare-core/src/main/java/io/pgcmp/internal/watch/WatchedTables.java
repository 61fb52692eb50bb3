package io.pgcmp.internal.watch;

import static java.util.Objects.requireNonNullElse;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.replication.WalPosition;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.watch.ProofFiles.ProofAnswer;
import io.pgcmp.model.Finding;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.TableResult;
import io.pgcmp.model.WatchStatus;
import io.pgcmp.model.WatchStatus.UnprovenTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that a watcher knows. It outlasts connections, so that open differences stay on show across a gap. Thread-safe. */
final class WatchedTables implements AutoCloseable {
    private final Instant started = Instant.now();
    private final AtomicLong keyBytes = new AtomicLong();
    private final Queue<OpenDifferences> retired = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean news = new AtomicBoolean();
    private final Duration patience;
    private final Optional<Duration> maxAge;

    /** Held while differences are read, so that they are not closed meanwhile. */
    private final ReentrantReadWriteLock reading = new ReentrantReadWriteLock();

    /** Those that are no longer selected, or now have another plan, and whose last check may still run. */
    private final List<WatchedTable> dropped = new ArrayList<>();

    private List<WatchedTable> tables = List.of();
    private @Nullable ComparisonRun run;
    private @Nullable String disconnected;
    private @Nullable Generation verified;
    private long generations;
    private long firstGeneration;
    private long wanted;

    WatchedTables(Duration patience, Optional<Duration> maxAge) {
        this.patience = patience;
        this.maxAge = maxAge;
    }

    synchronized List<WatchedTable> all() {
        return tables;
    }

    synchronized void connected(ComparisonRun newer) {
        run = newer;
        disconnected = null;
        adopt(newer.comparisonPlan());
    }

    synchronized boolean hasConnected() {
        return run != null;
    }

    synchronized boolean hasBegun() {
        return generations > 0;
    }

    /** Call once nothing runs for any table. */
    synchronized void disconnected(PgcmpException cause) {
        disconnected = cause.getMessage();
        announce();
        firstGeneration = generations + 1;
        Stream.concat(tables.stream(), dropped.stream())
                .forEach(table -> table.lostStreams("there was a gap in the change streams"));
    }

    /** A table keeps its proof if the new plan compares the same as the old. */
    synchronized void adopt(ComparisonPlan plan) {
        Map<String, WatchedTable> before = new HashMap<>();
        tables.forEach(table -> before.put(table.plan().name(), table));
        List<WatchedTable> now = new ArrayList<>();
        for (TablePlan planned : plan.plans()) {
            WatchedTable table = before.get(planned.name());
            boolean kept = table != null && table.adopt(planned);
            now.add(kept ? before.remove(planned.name()) : new WatchedTable(planned, keyBytes, retired::add));
        }
        tables = List.copyOf(now);
        dropped.addAll(before.values());
        List<WatchedTable> idle =
                dropped.stream().filter(table -> !table.isBusy()).toList();
        idle.forEach(WatchedTable::close);
        dropped.removeAll(idle);
    }

    /** Has the status shown at once, and not at its next turn. */
    void announce() {
        news.set(true);
    }

    boolean takeNews() {
        return news.getAndSet(false);
    }

    /** Returns the number of the first generation that has yet to begin, and has it begin soon, with a flush. */
    synchronized long want() {
        wanted = generations + 1;
        return wanted;
    }

    synchronized long wanted() {
        return wanted;
    }

    synchronized boolean isNextWanted() {
        return wanted > generations;
    }

    /** Returns its number. */
    synchronized long beginGeneration() {
        return ++generations;
    }

    /** Whether each table that is followed by key has been checked up to that generation. */
    boolean hasChecked(long generation) {
        return all().stream()
                .map(WatchedTable::state)
                .allMatch(table -> table.reason().isPresent() || table.isProvenAt(generation));
    }

    ProofAnswer answer(long generation) {
        return whileReading(() -> {
            List<String> servers;
            String selection;
            List<TableState> states;
            synchronized (this) {
                servers = run == null || disconnected != null
                        ? List.of()
                        : ProofFiles.servers(run.comparisonPlan().servers());
                selection = run == null ? "" : run.selectionOfRows();
                states = states();
            }
            List<ProofFiles.ProvenTable> proven = new ArrayList<>();
            List<UnprovenTable> unproven = new ArrayList<>();
            for (TableState table : states) {
                if (table.isProvenAt(generation)) {
                    proven.add(table.proven());
                } else {
                    unproven.add(table.unproven());
                }
            }
            return new ProofAnswer(ProofFiles.VERSION, servers, selection, proven, unproven);
        });
    }

    /** Hands over the present result, if the servers have ever been reached. It can be read only during the call. */
    void show(Consumer<Result> reader) {
        whileReading(() -> {
            result(() -> {}).ifPresent(reader);
            return true;
        });
    }

    private <T> T whileReading(Supplier<T> reader) {
        reading.readLock().lock();
        try {
            return reader.get();
        } finally {
            reading.readLock().unlock();
            closeRetired();
        }
    }

    private void closeRetired() {
        if (reading.writeLock().tryLock()) {
            try {
                for (OpenDifferences old = retired.poll(); old != null; old = retired.poll()) {
                    old.close();
                }
            } finally {
                reading.writeLock().unlock();
            }
        }
    }

    private List<TableState> states() {
        return tables.stream().map(WatchedTable::state).toList();
    }

    /** For the caller to keep once nothing runs any more. Closing it closes this. */
    Optional<Result> lastResult() {
        return result(this::close);
    }

    private synchronized Optional<Result> result(Runnable onClose) {
        if (run == null) {
            return Optional.empty();
        }
        List<TableState> states = states();
        List<TableResult> parts = new ArrayList<>(run.comparisonPlan().decided());
        states.forEach(table -> parts.add(table.result(firstGeneration, patience)
                .withCoverage(maxAge.map(table::coverage).orElse(null))));
        Run facts = run.run();
        Run whole = new Run(
                facts.servers(), facts.selection(), facts.shard(), started, Duration.between(started, Instant.now()));
        List<Finding> findings = disconnected == null
                ? List.of()
                : List.of(Finding.undecided(Finding.ObjectKind.REPLICATION, "change streams", disconnected, null));
        return Optional.of(new Result(
                whole, DifferenceSpool.joinTables(parts), findings, run.notes(), onClose, null, status(states)));
    }

    /** The proof is as far as its slowest table. One that is new counts from the last time that all were verified. */
    private WatchStatus status(List<TableState> states) {
        if (states.stream().allMatch(table -> table.verified().isPresent())) {
            verified = states.stream()
                    .flatMap(table -> table.verified().stream())
                    .min(Comparator.comparingLong(Generation::number))
                    .orElse(verified);
        }
        Generation oldest = verified;
        long lsn = oldest == null || oldest.number() < firstGeneration
                ? -1
                : oldest.lsns().side1();
        Instant time = oldest == null ? null : oldest.time();
        List<UnprovenTable> unproven = states.stream()
                .filter(table -> table.reason().isPresent())
                .map(TableState::unproven)
                .toList();
        Duration lag = Duration.between(requireNonNullElse(time, started), Instant.now());
        return new WatchStatus(lsn < 0 ? null : WalPosition.text(lsn), time, lag, unproven);
    }

    @Override
    public synchronized void close() {
        Stream.concat(tables.stream(), dropped.stream()).forEach(WatchedTable::close);
        closeRetired();
    }
}

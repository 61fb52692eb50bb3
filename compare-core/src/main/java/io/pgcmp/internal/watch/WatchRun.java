package io.pgcmp.internal.watch;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.LockFile;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.RunSettings;
import io.pgcmp.internal.report.Reports;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * {@code pgcmp watch}: holds the state directory, shows the status, answers for its proof, and connects again whenever
 * a {@link WatchLoop} has failed. Nothing of the proof is saved, since the slots do not outlive the process either.
 */
public final class WatchRun {
    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(1);
    private static final Duration NEWS_INTERVAL = Duration.ofMillis(100);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration MAX_PAUSE = Duration.ofSeconds(8);

    private final Request request;
    private final WatchSettings settings;
    private final Listener listener;
    private final Reports reports;
    private final ProofFiles files;
    private final WatchedTables tables;
    private final CountDownLatch stopped = new CountDownLatch(1);
    private Deadline nextReport = Deadline.after(REPORT_INTERVAL);

    private WatchRun(Request request, Listener listener, Reports reports) {
        this.request = request.without(Options.MAX_AGE); // To a comparison it means that some rows need not be read.
        this.listener = listener;
        this.reports = reports;
        settings = WatchSettings.of(request);
        files = new ProofFiles(settings.stateDirectory());
        tables = new WatchedTables(settings.patience(), settings.maxAge());
    }

    /**
     * Takes the state directory. Call it before the outputs are opened, which may be those of the watcher that has it.
     * Release it through {@link LockFile}.
     */
    public static Optional<FileChannel> lock(Request request) {
        return request.find(Options.STATE)
                .map(directory -> LockFile.take(new ProofFiles(directory).lock())
                        .orElseThrow(() -> new PgcmpException("another watcher is running in \"" + directory + "\"")));
    }

    /** Goes on until the thread is interrupted, and returns the last status with the interrupt cleared. */
    public static Result run(Request request, Listener listener, Reports reports) {
        WatchRun watch = new WatchRun(request, listener, reports);
        try {
            return watch.run();
        } catch (RuntimeException | Error e) {
            watch.tables.close();
            throw e;
        }
    }

    private Result run() {
        ProofResponder responder = new ProofResponder(files, tables, settings.patience());
        files.clear();
        responder.poll();
        List<Future<Boolean>> threads =
                List.of(repeat(ProofResponder.POLL_INTERVAL, responder::poll), repeat(NEWS_INTERVAL, this::report));
        try {
            watchUntilInterrupted();
        } finally {
            stopped.countDown();
            threads.forEach(WatchRun::join);
            files.clear();
        }
        return tables.lastResult().orElseThrow(() -> new PgcmpException("interrupted"));
    }

    private void report() {
        if (tables.takeNews() || nextReport.hasPassed()) {
            nextReport = Deadline.after(REPORT_INTERVAL);
            tables.show(status -> {
                reports.write(status);
                listener.watching(status);
            });
        }
    }

    /** A failure before the first generation is taken for a mistake in the request, unless it may pass. */
    private void watchUntilInterrupted() {
        Duration pause = FIRST_PAUSE;
        String said = "";
        while (true) {
            Stopwatch stopwatch = Stopwatch.start();
            PgcmpException failure = watchUntilFailure();
            if (Thread.interrupted()) {
                return;
            }
            if (!tables.hasConnected() || (!tables.hasBegun() && !SqlStates.isTransient(failure))) {
                throw failure;
            }
            tables.disconnected(failure);
            boolean lasted = stopwatch.elapsed().compareTo(MAX_PAUSE) > 0;
            if (lasted || !said.equals(failure.describe())) {
                said = failure.describe();
                String hint = failure.hint() == null ? "" : " " + failure.hint();
                listener.notice(failure.getMessage() + "; trying again, and then comparing everything anew." + hint);
            }
            pause = lasted ? FIRST_PAUSE : Collections.min(List.of(MAX_PAUSE, pause.multipliedBy(2)));
            try {
                Thread.sleep(pause.toMillis());
            } catch (InterruptedException stop) {
                return;
            }
        }
    }

    /** Keys are looked up as for a repair, so an index that does not find its rows has to be an error here too. */
    private PgcmpException watchUntilFailure() {
        try (TempFile unused = new TempFile()) {
            return ComparisonRun.open(request, RunSettings.forRepair(request, false), listener, unused, run -> {
                tables.connected(run);
                new WatchLoop(run, settings, tables).run();
                throw new IllegalStateException("the watcher's loop has returned");
            });
        } catch (PgcmpException e) {
            return e;
        }
    }

    /** A full disk must not cost the proof, so a failure is only said, once a minute. Slow work is done less often. */
    private Future<Boolean> repeat(Duration interval, Runnable action) {
        return WorkerPool.start("pgcmp-watch", () -> {
            Deadline quiet = Deadline.after(Duration.ZERO);
            for (Duration pause = interval; !stopped.await(pause.toNanos(), TimeUnit.NANOSECONDS); ) {
                Stopwatch stopwatch = Stopwatch.start();
                try {
                    action.run();
                } catch (RuntimeException | OutOfMemoryError e) {
                    if (quiet.hasPassed()) {
                        listener.notice(PgcmpException.of(e).getMessage());
                        quiet = Deadline.after(Duration.ofMinutes(1));
                    }
                }
                pause = Collections.max(List.of(interval, stopwatch.elapsed()));
            }
            return true;
        });
    }

    private static void join(Future<Boolean> thread) {
        try {
            thread.get();
        } catch (ExecutionException e) {
            throw PgcmpException.of(e);
        } catch (InterruptedException e) {
            throw WorkerPool.interrupted(e);
        }
    }
}

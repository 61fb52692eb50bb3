package io.pgcmp.internal.watch;

import static java.util.Objects.requireNonNull;

import io.pgcmp.Comparing;
import io.pgcmp.Comparing.Outcome;
import io.pgcmp.Pgcmp;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.WatchStatus;
import io.pgcmp.model.WatchStatus.UnprovenTable;
import io.pgcmp.testdata.Await;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A watcher on a thread of its own, until it is closed. */
public final class Watching implements Listener, AutoCloseable {
    /** What a cut-over would learn: the tables that it has to read itself, with the reasons, and the rows that differ. */
    public record Proved(Map<String, String> unproven, Outcome rows) {}

    final List<String> notices = new CopyOnWriteArrayList<>();
    private final Request request;
    private final Path state;
    private final Thread thread;
    private final CompletableFuture<Outcome> last = new CompletableFuture<>();
    private volatile @Nullable Outcome shown;
    private volatile @Nullable WatchStatus status;

    public Watching(Request request, Path state) {
        this.request = request.without(Options.MAX_AGE);
        this.state = state;
        thread = new Thread(() -> {
            try {
                last.complete(Comparing.outcome(Pgcmp.watch(
                        request.with(Options.STATE, state.toString()), this, OutputStream.nullOutputStream())));
            } catch (RuntimeException e) {
                last.completeExceptionally(e);
            }
        });
        thread.start();
    }

    @Override
    public void notice(String message) {
        notices.add(message);
    }

    @Override
    public void watching(Result result) {
        shown = Comparing.outcome(result);
        status = result.watchStatus();
    }

    /** Waits for a status in which every table has been compared, and that passes the test. */
    Outcome awaitShown(Predicate<Outcome> test) {
        await("a status", () -> status != null && status.verifiedLsn() != null && test.test(requireNonNull(shown)));
        return requireNonNull(shown);
    }

    Outcome shown() {
        return requireNonNull(shown);
    }

    WatchStatus status() {
        return requireNonNull(status);
    }

    public void awaitNotice(String part) {
        await(part, () -> notices.stream().anyMatch(notice -> notice.contains(part)));
    }

    /** Waits until just these tables are not followed by key. */
    public Watching awaitProven(String... except) {
        await("the first pass", () -> Files.exists(state.resolve("watch.heartbeat")));
        await(
                "a proof",
                () -> withRun(
                                request,
                                run -> reasons(WatchProof.take(run, state).unproven()))
                        .keySet()
                        .equals(Set.of(except)));
        return this;
    }

    private void await(String what, BooleanSupplier condition) {
        Await.until(what, () -> {
            if (last.isDone()) {
                throw new AssertionError("the watcher has ended with " + last.join());
            }
            return condition.getAsBoolean();
        });
    }

    public Proved prove() {
        return prove(request, state);
    }

    static Proved prove(Request request, Path state) {
        return withRun(request, run -> {
            WatchProof proof = WatchProof.take(run, state);
            return new Proved(reasons(proof.unproven()), Comparing.outcome(proof.compare()));
        });
    }

    static <T> T withRun(Request request, Function<ComparisonRun, T> work) {
        try (TempFile tempFile = new TempFile()) {
            return ComparisonRun.open(request, Listener.NONE, tempFile, work);
        }
    }

    static Map<String, String> reasons(List<UnprovenTable> tables) {
        return tables.stream().collect(Collectors.toMap(UnprovenTable::table, UnprovenTable::reason));
    }

    Outcome stop() {
        thread.interrupt();
        return last.join();
    }

    @Override
    public void close() {
        stop();
    }
}

package io.pgcmp;

import io.pgcmp.audit.AuditListener;
import io.pgcmp.audit.Audits;
import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.audit.AuditConfigRun;
import io.pgcmp.internal.cutover.CutoverRun;
import io.pgcmp.internal.io.LockFile;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.repair.RepairRun;
import io.pgcmp.internal.repair.undo.UndoRun;
import io.pgcmp.internal.report.OutputSettings;
import io.pgcmp.internal.report.Reports;
import io.pgcmp.internal.report.diff.ShardMerge;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.run.RecheckRun;
import io.pgcmp.internal.run.SchemaRun;
import io.pgcmp.internal.watch.WatchRun;
import io.pgcmp.model.Explained;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableResult;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Repaired;
import io.pgcmp.repair.Undone;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Compares two PostgreSQL databases. Nothing here prints or exits. Thread-safe: any number of calls may run at
 * once, so long as they write to different files.
 *
 * <p>A failure of the whole run is a {@link PgcmpException}; a table that could not be compared has an error in its
 * {@link TableResult}. Interrupting the calling thread cancels the run and its queries.
 */
public final class Pgcmp {
    private Pgcmp() {}

    /** Compares, and writes no diff file or report. The caller closes the result. */
    public static Result compare(Request request, Listener listener) {
        return compare(request, listener, result -> {});
    }

    /**
     * Compares, and writes the files that the request's output options name, also when the run fails.
     *
     * @param stdout where a file named {@code -} goes
     */
    public static Result compareAndReport(Request request, Listener listener, OutputStream stdout) {
        return reporting(OutputSettings.of(request), stdout, reports -> compare(request, listener, reports::write));
    }

    /**
     * Compares definitions, and writes the summary, page and metrics that the request names. It takes {@link
     * Options#SCHEMA}, {@link Options#EXCLUDE_TABLE}, {@link Options#IGNORE} and {@link Options#MAP}. The result has
     * findings and no tables.
     */
    public static Result schema(Request request, Listener listener, OutputStream stdout) {
        return reported(OutputSettings.ofSchema(request), stdout, () -> SchemaRun.run(request, listener));
    }

    /** Joins the jsonl diff files of all the shards of a run, and writes the files that {@code outputs} names. */
    public static Result merge(List<Path> shards, Request outputs, OutputStream stdout) {
        boolean keysOnly = outputs.get(Options.KEYS_ONLY);
        return reported(OutputSettings.of(outputs, shards), stdout, () -> ShardMerge.of(shards, keysOnly));
    }

    /**
     * Repairs side 2 if the request has {@link RepairOptions#APPLY}, and else writes a script that would. The summary,
     * page and metrics that the request names tell of what remains. The caller closes the result.
     */
    public static Repaired repair(Request request, Listener listener, OutputStream stdout) {
        return reporting(OutputSettings.ofRepair(request), stdout, reports -> {
            Repaired repaired = RepairRun.run(request, listener, stdout);
            written(repaired.remaining(), reports);
            return repaired;
        });
    }

    /**
     * Compares once, and then keeps the result true by following both sides' changes, until the calling thread is
     * interrupted. That is how it ends, so it clears the interrupt, and returns its last status for the caller to close.
     * Meanwhile it replaces the files that the request names, tells {@link Listener#watching}, and answers for its proof
     * in {@link Options#STATE}.
     */
    public static Result watch(Request request, Listener listener, OutputStream stdout) {
        Optional<FileChannel> lock = WatchRun.lock(request);
        try {
            return reporting(
                    OutputSettings.ofWatch(request),
                    stdout,
                    reports -> written(WatchRun.run(request, listener, reports), reports));
        } finally {
            lock.ifPresent(LockFile::release);
        }
    }

    /**
     * Tells whether the application may switch to side 2, and writes the files that the request names. It is a go if the
     * status is {@code MATCH} and the request has no {@link Options#REHEARSE}. The caller closes the result.
     *
     * @param request has {@link Options#SUBSCRIPTION}, and of a comparison's options only {@link Options#CUTOVER}
     * @return a result with a {@link Result#signOff}
     */
    public static Result cutover(Request request, Listener listener, OutputStream stdout) {
        return reported(OutputSettings.ofCutover(request), stdout, () -> CutoverRun.run(request, listener));
    }

    /** Takes a repair back if the request has {@link RepairOptions#APPLY}, and else counts what that would write. */
    public static Undone undo(Path journal, Request request, Listener listener) {
        return UndoRun.run(journal, request, listener);
    }

    /**
     * Runs the audits of a configuration file once, and writes their history and outputs. An audit that fails has an
     * error in its outcome, and the others go on.
     *
     * @param request values for {@link Audits#OPTIONS}
     * @param names the audits to run; all if empty
     * @return an outcome for each audit and replica, in the file's order
     */
    public static List<Outcome> audit(
            Request request, List<String> names, AuditListener listener, OutputStream stdout) {
        return AuditConfigRun.run(request, names, System.getenv(), listener, stdout);
    }

    /** The plan and its SQL, as lines of text. Reads no rows. */
    public static Explained explain(Request request) {
        RecheckRun.check(request);
        try (TempFile tempFile = new TempFile()) {
            return ComparisonRun.open(request, Listener.NONE, tempFile, ComparisonRun::explain);
        }
    }

    /**
     * Makes the outputs of a comparison say that it failed, for a caller that cannot start it. Else the last run's
     * {@code match} would be left standing.
     *
     * @param inputs files that no output may overwrite, such as the shards of a merge
     */
    public static void recordFailure(Request outputs, List<Path> inputs, PgcmpException failure, OutputStream stdout) {
        try (Reports reports = Reports.open(OutputSettings.of(outputs, inputs), stdout)) {
            reports.fail(failure);
        }
    }

    /** As {@link #recordFailure}, for a repair. It also removes an earlier script. */
    public static void recordRepairFailure(Request outputs, PgcmpException failure, OutputStream stdout) {
        try (Reports reports = Reports.open(OutputSettings.ofRepair(outputs), stdout)) {
            reports.fail(failure);
        }
    }

    /** As {@link #recordFailure}, for the page and the metrics of audits. Never throws. */
    public static void recordAuditFailure(Request outputs, PgcmpException failure, OutputStream stdout) {
        AuditConfigRun.recordRefusal(outputs, failure, stdout);
    }

    private static Result compare(Request request, Listener listener, Consumer<Result> deliver) {
        TempFile tempFile = new TempFile();
        try {
            return request.has(Options.FROM)
                    ? RecheckRun.run(request, listener, tempFile, deliver)
                    : ComparisonRun.open(request, listener, tempFile, comparison -> comparison.compare(deliver));
        } catch (RuntimeException | Error e) {
            tempFile.close();
            throw PgcmpException.of(e);
        }
    }

    private static Result reported(OutputSettings outputs, OutputStream stdout, Supplier<Result> work) {
        return reporting(outputs, stdout, reports -> written(work.get(), reports));
    }

    private static Result written(Result result, Reports reports) {
        try {
            reports.write(result);
            return result;
        } catch (RuntimeException | Error e) {
            result.close();
            throw e;
        }
    }

    private static <T> T reporting(OutputSettings outputs, OutputStream stdout, Function<Reports, T> work) {
        try (Reports reports = Reports.open(outputs, stdout)) {
            try {
                return work.apply(reports);
            } catch (RuntimeException | Error e) {
                PgcmpException failure = PgcmpException.of(e);
                reports.fail(failure);
                throw failure;
            }
        }
    }
}

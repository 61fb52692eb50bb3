package io.pgcmp.internal.watch;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.JsonBinding;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.settle.SessionSource;
import io.pgcmp.internal.settle.Settler;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.watch.ProofFiles.ProofAnswer;
import io.pgcmp.internal.watch.ProofFiles.ProofQuestion;
import io.pgcmp.internal.watch.ProofFiles.ProvenTable;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Method;
import io.pgcmp.model.Note;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import io.pgcmp.model.WatchStatus.UnprovenTable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a running watcher proves of the tables of another run. A table is proven only if the watcher answers a question
 * that was asked just now, is connected to the same running databases, and reads the table with the same SQL. Every
 * other table is compared in full, so a watcher that is dead, stuck or foreign costs time and nothing else.
 */
public final class WatchProof {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(5);

    private final ComparisonRun run;
    private final ProofFiles files;
    private final Map<TablePlan, ProvenTable> proven = new LinkedHashMap<>();
    private final Map<TablePlan, String> unproven = new LinkedHashMap<>();

    private WatchProof(ComparisonRun run, ProofFiles files) {
        this.run = run;
        this.files = files;
    }

    /** Waits until the watcher has checked all that either side had written when this was called. Reads no rows. */
    public static WatchProof take(ComparisonRun run, Path stateDirectory) {
        return new WatchProof(run, new ProofFiles(stateDirectory)).ask(false);
    }

    /** The tables that a proof would leave to be compared in full if it were taken now. Waits for no check. */
    public static List<UnprovenTable> preview(ComparisonRun run, Path stateDirectory) {
        return new WatchProof(run, new ProofFiles(stateDirectory)).ask(true).unproven();
    }

    /** A later proof, of only those tables for which the streams have vouched without a break since this one. */
    public WatchProof again() {
        if (proven.isEmpty()) {
            return this;
        }
        WatchProof later = new WatchProof(run, files).ask(false);
        new LinkedHashMap<>(later.proven).forEach((plan, table) -> {
            ProvenTable earlier = proven.get(plan);
            if (earlier == null || !earlier.basis().equals(table.basis())) {
                later.proven.remove(plan);
                later.unproven.put(plan, unproven.getOrDefault(plan, "it changed in a way that no stream shows"));
            }
        });
        return later;
    }

    public List<UnprovenTable> unproven() {
        return unproven.entrySet().stream()
                .map(table -> new UnprovenTable(table.getKey().name(), table.getValue()))
                .toList();
    }

    /**
     * Whether a commit that ends beyond this LSN has written to the table on that side. Empty if the table is unproven, or
     * its changes have been followed only from a later LSN, as after a gap.
     */
    public Optional<Boolean> isWrittenBeyond(Side side, TablePlan plan, long lsn) {
        return Optional.ofNullable(proven.get(plan))
                .map(table -> table.writes().get(side))
                .filter(writes -> writes.last() > lsn || writes.followedFrom() <= lsn)
                .map(writes -> writes.last() > lsn);
    }

    /** The result for every table of the run. Of a proven table, only the keys that are known to differ are read. */
    public Result compare() {
        List<TableResult> known = new ArrayList<>(run.comparisonPlan().decided());
        Map<TablePlan, String> whole = new LinkedHashMap<>(unproven);
        proven.forEach((plan, table) -> {
            TableResult result = confirm(plan, table);
            if (table.moreKeys() && result.counts().confirmed() == 0) {
                whole.put(plan, "the watcher knows of more differences than it passes on");
            } else {
                known.add(result);
            }
        });
        whole.forEach((plan, reason) -> {
            List<Note> notes = List.of(Note.Code.UNPROVEN.note("compared in full, because " + reason));
            known.add(new TableResult(
                    plan.name(), plan.layout(), null, Counts.ZERO, Duration.ZERO, List.of(), notes, null, List.of()));
        });
        return run.find(List.copyOf(whole.keySet()), known);
    }

    private TableResult confirm(TablePlan plan, ProvenTable table) {
        Stopwatch stopwatch = Stopwatch.start();
        RunContext context = run.context();
        Function<SessionPair, Settler.SettleOutcome> check = sessions ->
                new KeyCheck(context, plan, SessionSource.of(sessions, context.sessionPool())).run(table.openKeys());
        Settler.SettleOutcome open = table.openKeys().isEmpty()
                ? new Settler.SettleOutcome(new DifferenceSpool(context.tempFile()), List.of())
                : run.retry().with("table \"" + plan.name() + "\"", check);
        List<Note> notes = new ArrayList<>(open.notes());
        notes.add(Note.Code.WATCHED.note("proven by the watcher; the rows were counted in its last full comparison"));
        if (table.moreKeys()) {
            notes.add(Note.Code.WATCHED.note(
                    "more rows differ than are listed here; the watcher's outputs have them all"));
        }
        DifferenceSpool differences = open.differences();
        Counts counts = Counts.ofRows(table.rows1(), table.rows2()).plus(differences.counts());
        return plan.result(Method.BLOCKS, counts, stopwatch.elapsed(), notes, differences.finish());
    }

    private WatchProof ask(boolean preview) {
        try {
            awaitAnswer(ProofQuestion.fresh(preview))
                    .ifPresentOrElse(
                            this::sort, () -> proveNothing("no watcher answers in \"" + files.directory() + "\""));
        } catch (IOException e) {
            proveNothing(PgcmpException.io("ask the watcher in \"" + files.directory() + "\"", e)
                    .getMessage());
        } catch (IllegalArgumentException e) {
            proveNothing("the watcher's answer is not in this release's format");
        }
        return this;
    }

    private Optional<ProofAnswer> awaitAnswer(ProofQuestion question) throws IOException {
        Optional<String> beat = files.lastBeat();
        if (beat.isEmpty() || !files.isLocked()) {
            return Optional.empty();
        }
        // A watcher beats several times a second, whatever else it waits for.
        Duration maxSilence = run.context().settings().netTimeout().dividedBy(4);
        files.ask(question);
        try {
            JsonBinding.prepare(ProofAnswer.class); // While the watcher works.
            Optional<ProofAnswer> answer = files.readAnswer(question);
            for (Deadline silence = Deadline.after(maxSilence); answer.isEmpty() && !silence.hasPassed(); ) {
                run.context().sessionPool().sleep(POLL_INTERVAL);
                Optional<String> next = files.lastBeat();
                silence = next.equals(beat) ? silence : Deadline.after(maxSilence);
                beat = next;
                answer = files.readAnswer(question);
            }
            return answer;
        } finally {
            files.withdraw(question);
        }
    }

    private void sort(ProofAnswer answer) {
        if (answer.servers().isEmpty()) {
            proveNothing("the watcher has no connection to the servers");
        } else if (!answer.servers()
                .equals(ProofFiles.servers(run.comparisonPlan().servers()))) {
            proveNothing("the watcher is connected to other databases");
        } else if (!answer.selection().equals(run.selectionOfRows())) {
            proveNothing("the watcher has other options for what is compared");
        } else {
            Map<String, ProvenTable> tables = new HashMap<>();
            answer.proven().forEach(table -> tables.put(table.table(), table));
            Map<String, String> reasons = new HashMap<>();
            answer.unproven().forEach(table -> reasons.put(table.table(), table.reason()));
            for (TablePlan plan : run.comparisonPlan().plans()) {
                ProvenTable table = tables.get(plan.name());
                if (table == null) {
                    unproven.put(plan, reasons.getOrDefault(plan.name(), "the watcher does not follow it"));
                } else if (table.signature().equals(ProofFiles.signature(plan))) {
                    proven.put(plan, table);
                } else {
                    unproven.put(plan, "the watcher compares other rows or columns of it");
                }
            }
        }
    }

    private void proveNothing(String reason) {
        run.context().listener().notice(reason + ", so every row has to be compared");
        run.comparisonPlan().plans().forEach(plan -> unproven.put(plan, reason));
    }
}

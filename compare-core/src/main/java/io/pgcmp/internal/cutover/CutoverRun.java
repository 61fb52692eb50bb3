package io.pgcmp.internal.cutover;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.cutover.CheckLog.Checked;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.RunSettings;
import io.pgcmp.internal.replication.WalPosition;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.run.ConnectedRun;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.schema.SchemaComparison;
import io.pgcmp.internal.schema.SchemaReport;
import io.pgcmp.internal.schema.SchemaSettings;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Note;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Side;
import io.pgcmp.model.SignOff;
import io.pgcmp.model.SignOff.CheckName;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One go or no-go. A rehearsal is step 2 alone.
 *
 * <ol>
 *   <li>Note the version of both sides' catalogs, hold a snapshot of side 1, and then read its LSN, which so lies beyond
 *       every commit that the snapshot shows.
 *   <li>Make the plan, and check replication, definitions and coverage.
 *   <li>Wait until side 2 has applied that LSN.
 *   <li>Hold a snapshot of side 2.
 *   <li>Compare rows, large objects, sequences and materialized views.
 *   <li>Show that no catalog has changed since step 1, that no table has been written to since its side's snapshot, and
 *       that no open transaction has written to one.
 * </ol>
 *
 * So steps 2 and 5 saw one state of each side, however long they took, and that state still held at step 6:
 *
 * <ul>
 *   <li>A commit on side 1 before step 1 is applied by step 4, so it cannot overwrite what is written after the switch.
 *   <li>A write to either side during step 5, to a table that has already been compared, fails step 6.
 *   <li>A transaction that wrote before step 1 and commits later, or waits for a synchronous standby, is not in the
 *       snapshot. At step 6 it holds its locks, or has changed its table since the snapshot.
 *   <li>DDL before step 1 is seen by step 2.
 *   <li>Nothing shows whether {@code nextval} has been called, so sequences are read after all that is slow.
 * </ul>
 */
public final class CutoverRun {
    private static final Duration DEFAULT_APPLY_WAIT = Duration.ofMinutes(1);
    private static final String NO_WRITES = "no write reached the tables, and no open transaction has written to them";

    private final ComparisonRun comparison;
    private final CutoverSettings settings;
    private final CheckLog log;
    private final ApplyWait wait;
    private final RehearsalChecks rehearsal;
    private List<TableResult> tables = List.of();
    private @Nullable String appliedLsn;

    private CutoverRun(Request request, ConnectedRun connected, CutoverSettings settings, CheckLog log) {
        this.settings = settings;
        this.log = log;
        // Planning keeps this process busy, and the definitions the servers. An exclusion needs the plan first.
        Supplier<SchemaReport> definitions =
                settings.definitions().excludedTables().isEmpty()
                        ? WorkerPool.ahead(() -> compareDefinitions(connected, settings.definitions()))
                        : () -> compareDefinitions(connected, scope().definitions());
        comparison = new ComparisonRun(request, connected);
        wait = new ApplyWait(comparison, settings.sessions());
        rehearsal = new RehearsalChecks(comparison, settings, log, wait, definitions);
    }

    private static SchemaReport compareDefinitions(ConnectedRun connected, SchemaSettings selection) {
        return connected.retry().with("the definitions", sessions -> SchemaComparison.compare(sessions, selection));
    }

    private CutoverScope scope() {
        return rehearsal.readScope();
    }

    /** The caller closes the result. */
    public static Result run(Request request, Listener listener) {
        CutoverSettings settings = CutoverSettings.of(request);
        // The state is a watcher's, and no progress of this comparison.
        Request own = request.without(Options.STATE);
        TempFile tempFile = new TempFile();
        try {
            return ConnectedRun.open(
                    own, RunSettings.of(own), listener, tempFile, connected -> decide(own, connected, settings));
        } catch (RuntimeException | Error e) {
            tempFile.close();
            throw PgcmpException.of(e);
        }
    }

    private static Result decide(Request request, ConnectedRun connected, CutoverSettings settings) {
        CheckLog log = new CheckLog(connected.servers().side1().database());
        RunContext context = connected.context();
        settings.deadline().ifPresent(end -> log.stopAt(end, context.sessionPool()));
        try (WriteFreeze freeze = new WriteFreeze(connected, settings.sessions())) {
            Optional<CutoverRun> planned = log.prepare(CheckName.REPLICATION, () -> {
                if (!settings.rehearsal()) {
                    freeze.begin();
                }
                return new CutoverRun(request, connected, settings, log);
            });
            if (planned.isEmpty()) {
                SignOff signOff = log.signOff(settings, null, List.of());
                Runnable storage = context.tempFile()::close;
                return new Result(connected.run(""), List.of(), log.findings(), List.of(), storage, signOff, null);
            }
            if (settings.rehearsal()) {
                planned.get().rehearsal.run();
            } else {
                planned.get().checkInFreeze(freeze);
            }
            return planned.get().result();
        }
    }

    /** Ends early only after a finding that makes the later checks pointless. */
    private void checkInFreeze(WriteFreeze freeze) {
        wait.endAt(freeze.startLsn());
        if (!log.probe(CheckName.WRITES_STOPPED, () -> freeze.exclusiveWriters(scope()))) {
            return;
        }
        rehearsal.run();
        CutoverScope scope = scope();
        boolean watched = settings.state().isPresent();
        if (!log.probe(CheckName.WRITES_STOPPED, () -> freeze.firstLook(scope, watched))
                || !log.passed(CheckName.REPLICATION)
                || !log.run(CheckName.APPLIED, () -> awaitApplied(freeze))) {
            return;
        }
        if (log.hasBlocker()) {
            Listener listener = comparison.context().listener();
            listener.notice("there is a blocker, so this is a no-go; the rows are compared all the same");
        }
        ContentChecks contents = new ContentChecks(comparison, settings, scope, log);
        log.run(CheckName.ROWS, contents::rows);
        checkUnreplicated(contents);
        log.run(CheckName.MATERIALIZED_VIEWS, contents::materializedViews);
        log.run(CheckName.WRITES_STOPPED, () -> new Checked(NO_WRITES, freeze.end(scope, contents.proof())));
        if (freeze.othersWrote()) {
            checkUnreplicated(contents); // Neither a stream nor an ordinary role can see whether they were written to.
        }
        tables = contents.tables();
    }

    private Checked awaitApplied(WriteFreeze freeze) {
        Deadline deadline = settings.deadline().orElse(Deadline.after(DEFAULT_APPLY_WAIT));
        ApplyWait.Waited waited = wait.forCommitted(deadline, log::waitingFor);
        String lsn = WalPosition.text(waited.lsn());
        if (!waited.applied()) {
            String detail = "side 2 has not applied " + lsn + " in time: " + waited.troubles();
            String database = comparison.comparisonPlan().servers().side2().database();
            return Checked.of(Finding.undecided(ObjectKind.DATABASE, database, detail, CheckLog.WAIT_LONGER));
        }
        freeze.hold(Side.TWO);
        appliedLsn = lsn;
        return new Checked("side 2 has applied " + lsn, List.of());
    }

    private void checkUnreplicated(ContentChecks contents) {
        if (!settings.ignores(ObjectKind.LARGE_OBJECT)) {
            log.run(CheckName.ROWS, contents::largeObjects);
        }
        log.run(CheckName.SEQUENCES, contents::sequences);
    }

    private Result result() {
        Set<Finding> findings = new LinkedHashSet<>(log.findings());
        tables.forEach(table -> table.findings().forEach(findings::remove));
        List<String> leftOut =
                new ArrayList<>(rehearsal.scope().map(CutoverScope::leftOut).orElse(List.of()));
        settings.definitions().ignored().stream().sorted().forEach(kind -> leftOut.add(kind + ": ignored by --ignore"));
        String lsn = log.passed(CheckName.WRITES_STOPPED) ? appliedLsn : null;
        SignOff signOff = log.signOff(settings, lsn, leftOut);
        List<Note> notes = Stream.concat(comparison.notes().stream(), rehearsal.notes().stream())
                .distinct()
                .toList();
        Runnable storage = comparison.context().tempFile()::close;
        return new Result(comparison.run(), tables, List.copyOf(findings), notes, storage, signOff, null);
    }
}

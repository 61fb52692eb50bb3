package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.internal.check.CatalogRows;
import io.pgcmp.internal.check.SequenceNames;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.OutputTarget;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.RunSettings;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.repair.journal.JournalWriter;
import io.pgcmp.internal.report.OutputSettings;
import io.pgcmp.internal.report.diff.DiffReader;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.run.EarlierDiff;
import io.pgcmp.internal.run.RecheckRun;
import io.pgcmp.internal.run.Retry;
import io.pgcmp.internal.run.TableFailure;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Note;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Repaired;
import io.pgcmp.repair.Written;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** One repair: makes sure that side 2 may be written to, finds the differences, and repairs table after table. */
public final class RepairRun {
    private final ComparisonRun comparison;
    private final Request request;
    private final boolean applies;
    private final SessionSettings settings;
    private final Map<String, TablePlan> plans = new HashMap<>();
    private final List<String> warnings = new ArrayList<>();
    private final Set<Long> stalls = ConcurrentHashMap.newKeySet();
    private final Map<String, Written> written = new TreeMap<>();
    private final Optional<EarlierDiff> earlier;
    private final Optional<Unblocking> unblocking;

    private RepairRun(ComparisonRun comparison, Request request, Optional<EarlierDiff> earlier) {
        this.comparison = comparison;
        this.request = request;
        applies = request.get(RepairOptions.APPLY);
        settings = SessionSettings.plain(request.get(Options.LOCK_TIMEOUT));
        earlier.ifPresent(diff -> diff.requireServers(comparison.run()));

        comparison.comparisonPlan().plans().forEach(RepairGuard::requireOneWay);
        this.earlier = earlier;
        unblocking = request.get(RepairOptions.UNBLOCK) ? Optional.of(new Unblocking(comparison)) : Optional.empty();
    }

    /** Repairs, or writes the script. {@code stdout} is where a script named {@code -} goes. */
    public static Repaired run(Request request, Listener listener, OutputStream stdout) {
        RepairSettings.check(request);
        TempFile tempFile = new TempFile();
        Path script = OutputSettings.script(request);
        Optional<Path> from = request.find(RepairOptions.FROM);
        try (OutputTarget target = request.get(RepairOptions.APPLY) ? null : OutputTarget.open(script, stdout);
                DiffReader reader = from.map(DiffReader::open).orElse(null)) {
            Optional<EarlierDiff> earlier = from.map(path -> new EarlierDiff(path, requireNonNull(reader)));

            Request selected =
                    earlier.map(diff -> RecheckRun.select(request, diff)).orElse(request);
            RunSettings runSettings = RunSettings.forRepair(selected, request.get(RepairOptions.APPLY));
            return ComparisonRun.open(selected, runSettings, listener, tempFile, comparison -> {
                RepairRun repair = new RepairRun(comparison, selected, earlier);
                return target == null ? repair.apply() : repair.script(target, script);
            });
        } catch (RuntimeException | Error e) {
            tempFile.close();
            throw PgcmpException.of(e);
        }
    }

    private Repaired apply() {
        Path path = request.find(RepairOptions.JOURNAL).orElseGet(JournalWriter::defaultName);
        try (JournalWriter journal = JournalWriter.create(
                path, comparison.run(), comparison.comparisonPlan().servers())) {
            Result found = find();
            if (!request.has(RepairOptions.JOURNAL) && found.tables().stream().anyMatch(RepairRun::differs)) {
                // Said now, since a run that is killed cannot say it.
                comparison.context().listener().notice("old rows go to the journal " + path);
            }
            DirectWriter writer = new DirectWriter(journal);
            Result remaining = repair(found, writer, unblocking.isPresent());
            if (unblocking.isPresent() && remaining.status() == Status.MATCH) {
                remaining = finishUnblocking(unblocking.get(), remaining, writer);
            }
            if (request.has(RepairOptions.JOURNAL) && remaining.status() != Status.ERROR) {
                journal.keep();
            }
            return new Repaired(written, remaining, journal.isKept() ? path : null);
        }
    }

    private Repaired script(OutputTarget target, Path path) {
        Result found = find();
        List<Result> remaining = new ArrayList<>();
        target.write(out -> {
            ScriptWriter script = new ScriptWriter(
                    out, found.run(), comparison.comparisonPlan().servers(), settings, warnings);
            remaining.add(repair(found, script, unblocking.isPresent()));
            script.end(remaining.get(0));
        });
        return new Repaired(written, remaining.get(0), path);
    }

    private Result findDifferences() {
        Result found = earlier.map(diff -> diff.recheck(comparison, applies, request.get(Options.SEQUENCES), stalls))
                .orElseGet(comparison::find);
        // Only now, since the comparison plans a table anew if it is altered meanwhile.
        comparison.comparisonPlan().plans().forEach(plan -> plans.put(plan.name(), plan));
        for (TableResult table : found.tables()) {
            TablePlan plan = plans.get(table.table());
            if (plan != null && differs(table)) {
                warnings.addAll(RepairGuard.warnings(plan));
            }
        }
        warnings.forEach(comparison.context().listener()::notice);
        return found;
    }

    private Result find() {
        if (unblocking.isEmpty()) {
            return findDifferences();
        }
        List<TablePlan> deletions = unblocking.get().deletions();
        deletions.forEach(plan -> plans.put(plan.name(), plan));
        return comparison.find(deletions);
    }

    /** Once the subscription runs, the same rows are repaired as usual. That brings back any that were not in its way. */
    private Result finishUnblocking(Unblocking stuck, Result deleted, RepairWriter writer) {
        Optional<String> trouble = stuck.awaitCaughtUp(request.get(Options.SETTLE));
        if (trouble.isEmpty()) {
            return repair(findDifferences(), writer, false);
        }
        String detail = "side 2 has not caught up since: " + trouble.get();
        String remedy = "See the subscriber's log. The rows stay deleted until you undo this repair.";
        List<TableResult> tables = new ArrayList<>();
        for (TableResult table : deleted.tables()) {
            Finding blocker = Finding.blocker(Finding.ObjectKind.REPLICATION, table.table(), detail, remedy);
            tables.add(table.withFindings(List.of(blocker)));
        }
        return deleted.withTables(tables);
    }

    private static boolean differs(TableResult table) {
        return table.error() == null && table.counts().listed() > 0;
    }

    private Result repair(Result found, RepairWriter writer, boolean unblocks) {
        RepairSettings flags = RepairSettings.of(request, unblocks);
        RepairContext context = new RepairContext(comparison, flags, writer, stalls);
        List<TableResult> tables = new ArrayList<>();
        for (TableResult table : found.tables()) {
            try {
                tables.add(!differs(table) ? table : remaining(table, repairTable(context, table)));
            } catch (PgcmpException e) {
                comparison.context().sessionPool().checkRunning();
                tables.add(TableFailure.of(table.table(), flags.keysOnly(), e));
            }
        }
        written.values().removeIf(rows -> rows.total() == 0);
        // For a script, what remains is what was found, and that is in order already.
        List<TableResult> ordered = applies
                ? DifferenceSpool.joinTables(tables, comparison.context().tempFile())
                : tables;
        List<Finding> findings = CatalogRows.afterRepair(found.catalogFindings(), ordered);
        return new Result(comparison.run(), ordered, findings, found.typedNotes(), found.storage());
    }

    private UnrepairedRows repairTable(RepairContext context, TableResult table) {
        TablePlan plan = plans.get(table.table());
        if (plan == null) {
            return moveSequences(context.writer(), table);
        }
        RepairGuard.requireKnownSource(plan);
        TableRepair repair = new TableRepair(context, plan, null);
        try {
            repair.run(table.differences());
            return repair.unrepaired();
        } finally {
            written.merge(table.table(), repair.written(), Written::plus);
        }
    }

    private UnrepairedRows moveSequences(RepairWriter writer, TableResult table) {
        UnrepairedRows unrepaired = new UnrepairedRows(comparison.context().tempFile(), false);
        Retry retry = comparison.retry();
        NameMap map = comparison.comparisonPlan().names();
        SequenceNames names = retry.with("the sequences", sessions -> new SequenceNames(sessions, settings, map));
        SequenceRepair sequences =
                new SequenceRepair(writer, settings, names, request.get(RepairOptions.SEQUENCE_MARGIN));
        for (Difference behind : table.differences()) {
            retry.with("the sequences", sessions -> sequences.move(sessions, CatalogRows.objectName(behind)))
                    .ifPresentOrElse(
                            reason -> unrepaired.add(behind, reason),
                            () -> written.merge(table.table(), new Written(0, 1, 0), Written::plus));
        }
        return unrepaired;
    }

    /** A script changes nothing yet, so all that was found remains. */
    private TableResult remaining(TableResult found, UnrepairedRows unrepaired) {

        Written rows = written.getOrDefault(found.table(), Written.NONE);
        Counts counts = Counts.ofRows(found.counts().rows1(), found.counts().rows2() + rows.inserted() - rows.deleted())
                .plus(unrepaired.differences().counts());
        // The plan's notes say what was compared, and stay. The others tell of differences, and go when those do.
        TablePlan plan = plans.get(found.table());
        List<Note> lasting = plan == null ? List.of() : plan.notes();
        List<Note> notes = applies && unrepaired.differences().isEmpty() ? lasting : found.typedNotes();
        return new TableResult(
                found.table(),
                found.layout(),
                found.method(),
                applies ? counts : found.counts(),
                found.elapsed(),
                found.findings(),
                Stream.concat(unrepaired.notes().stream(), notes.stream()).toList(),
                null,
                applies ? unrepaired.differences().finish() : found.differences());
    }
}

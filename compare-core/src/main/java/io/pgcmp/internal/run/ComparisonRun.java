package io.pgcmp.internal.run;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.check.CatalogChecks;
import io.pgcmp.internal.check.CatalogRows;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.plan.ComparisonPlanner;
import io.pgcmp.internal.plan.DifferenceUse;
import io.pgcmp.internal.plan.RunSettings;
import io.pgcmp.internal.plan.SelectionSettings;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.schema.SchemaComparison;
import io.pgcmp.internal.schema.SchemaReport;
import io.pgcmp.internal.schema.SchemaSettings;
import io.pgcmp.model.Explained;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Note;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One run against two servers. {@link #open} connects, starts the monitors and makes the plan; {@link #compare} then
 * compares the tables, checks the catalogs, and delivers the result. A table that DDL made fail is compared again.
 */
public final class ComparisonRun {
    private static final int MAX_REPLANS = 3;

    private final ConnectedRun connected;
    private final Request request;
    private final RunSettings settings;
    private final RunContext context;
    private final Retry retry;

    /** Replaced when tables are planned again. */
    private volatile ComparisonPlan plan;

    private List<Note> definitionNotes = List.of();

    /**
     * Connects, plans, and gives the run to {@code work}. Interrupting the calling thread cancels every query.
     * Differences go to {@code tempFile}, which the caller closes.
     */
    public static <T> T open(
            Request request,
            RunSettings settings,
            Listener listener,
            TempFile tempFile,
            Function<ComparisonRun, T> work) {
        check(request);
        return ConnectedRun.open(request, settings, listener, tempFile, connected -> {
            ComparisonRun run = new ComparisonRun(request, connected);
            run.requireTables(run.plan);
            return work.apply(run);
        });
    }

    /** The same for a run that only reports. */
    public static <T> T open(Request request, Listener listener, TempFile tempFile, Function<ComparisonRun, T> work) {
        return open(request, RunSettings.of(request), listener, tempFile, work);
    }

    /** Refuses a request that no two servers could serve. */
    public static void check(Request request) {
        if (!SelectionSettings.of(request).selectsTables()
                && !request.get(Options.SEQUENCES)
                && !request.get(Options.DEFINITIONS)
                && !request.get(Options.LARGE_OBJECTS)) {
            throw new PgcmpException("nothing is selected")
                    .hint("Use --table, --schema, --all, --publication or --subscription.");
        }
        RunSettings.requireState(request);
    }

    /** Makes the plan, which may have no table. */
    public ComparisonRun(Request request, ConnectedRun connected) {
        this.request = request;
        this.connected = connected;
        context = connected.context();
        settings = context.settings();
        retry = connected.retry();
        plan = retry.with(
                "the catalogs", sessions -> ComparisonPlanner.plan(sessions, request, settings, connected.servers()));
        context.throttle().limitWorkers(plan.maxWorkers());
        connected.monitor().measureLagBy(plan.topology().slots());
    }

    private void requireTables(ComparisonPlan made) {
        if (made.plans().isEmpty()
                && made.decided().isEmpty()
                && !settings.sequences()
                && !request.get(Options.DEFINITIONS)) {
            throw new PgcmpException("no table is selected");
        }
    }

    /** Compares everything selected. Saved state counts as finished only once {@code deliver} has returned. */
    public Result compare(Consumer<Result> deliver) {
        if (settings.budget().isPresent()) {
            return BudgetedComparison.run(this, InstantSource.system(), deliver);
        }
        try (Checkpoint state = settings.stateDirectory()
                .map(directory -> new Checkpoint(directory, settings, run(), context.tempFile()))
                .orElse(null)) {
            List<TableResult> parts = compareTables(
                    new SliceCoordinator(context, retry, plan.shard().ofEachTable(), state)::compare);
            CatalogChecks.CatalogReport checked = checkCatalogs();
            parts.addAll(checked.tables());
            context.sessionPool().checkRunning();
            Result result = result(parts, checked.findings(), state == null ? List.of() : state.notes());
            result = retry.serverIsGone() ? result : KeyBoundsReader.addTo(result, plan.plans(), context);
            deliver.accept(result);
            if (state != null && result.status() != Status.ERROR) {
                state.finish();
            } else if (state != null && !retry.serverIsGone()) {
                state.endWithErrors();
            }
            return result;
        }
    }

    /** A result for each slice, and for each table that the plan has decided. */
    List<TableResult> compareTables(BiFunction<List<TablePlan>, Integer, Collection<TableResult>> compare) {
        List<TableResult> parts = new ArrayList<>(plan.decidedOfShard());
        parts.addAll(compare.apply(plan.plansOfShard(), jobs()));
        for (int round = 0; round < MAX_REPLANS; round++) {
            List<TablePlan> altered = replan(parts);
            if (altered.isEmpty()) {
                break;
            }
            plan = plan.replacing(altered);
            altered.forEach(table -> parts.removeIf(part -> part.table().equals(table.name())));
            parts.addAll(compare.apply(altered, jobs()));
        }
        return parts;
    }

    /**
     * New plans for the tables that failed and have been altered since they were planned, as by the DDL that pgcmp gave
     * way to. Shards that split a table would no longer agree on its columns, so for them the failure stands.
     */
    private List<TablePlan> replan(List<TableResult> parts) {
        Set<String> failed = parts.stream()
                .filter(part -> part.error() != null)
                .map(TableResult::table)
                .collect(Collectors.toSet());
        if (plan.shard().ofEachTable().count() > 1
                || plan.plans().stream().noneMatch(table -> failed.contains(table.name()))) {
            return List.of();
        }
        try {
            return context.sessionPool()
                    .with(sessions -> ComparisonPlanner.plan(sessions, request, settings, plan.servers()))
                    .alteredSince(plan, failed);
        } catch (PgcmpException e) {
            return List.of(); // The tables' own failures say more.
        }
    }

    public CatalogChecks.CatalogReport checkCatalogs() {
        CatalogChecks.CatalogReport checked = new CatalogChecks(plan, settings, retry::with).run();
        if (!request.get(Options.DEFINITIONS) || settings.shard().index() != 0) {
            return checked;
        }
        try {
            SchemaReport report = compareDefinitions(SchemaSettings.of(request));
            definitionNotes = report.notes();
            checked.findings().addAll(report.findings());
        } catch (PgcmpException e) {
            checked.tables().add(TableResult.failed(SchemaReport.NOT_COMPARED, e));
        }
        return checked;
    }

    SchemaReport compareDefinitions(SchemaSettings selection) {
        if (plan.servers().map(ServerFacts::instance).same()) {
            throw new PgcmpException("both sides are the same database");
        }
        return retry.with("the definitions", sessions -> SchemaComparison.compare(sessions, selection));
    }

    Result result(Collection<TableResult> parts, List<Finding> findings, List<Note> moreNotes) {
        List<TableResult> tables = settings.use() == DifferenceUse.REPAIR_ONLY
                ? DifferenceSpool.joinTables(parts)
                : DifferenceSpool.joinTables(parts, context.tempFile());
        List<Note> notes = Stream.concat(notes().stream(), moreNotes.stream()).toList();
        return new Result(
                run(), tables, CatalogRows.withLargeObjects(findings, tables), notes, context.tempFile()::close);
    }

    public int jobs() {
        return connected.jobs(plan);
    }

    /** Compares everything selected, for a repair. */
    public Result find() {
        return compare(result -> {});
    }

    /** Compares these tables for a repair, in place of the selected ones. */
    public Result find(List<TablePlan> tables) {
        return result(
                new SliceCoordinator(context, retry, Shard.WHOLE, null).compare(tables, jobs()), List.of(), List.of());
    }

    /** Compares these tables, and adds the results that are known of the others. */
    public Result find(List<TablePlan> tables, List<TableResult> known) {
        List<TableResult> parts = new ArrayList<>(known);
        parts.addAll(compareApart(tables, context, Integer.MAX_VALUE));
        return result(parts, List.of(), List.of());
    }

    /**
     * For a run that compares again and again: a result for each table, whose differences go to the temporary file of
     * {@code own}. A failure leaves nothing behind for the next call. Thread-safe.
     */
    public List<TableResult> compareApart(List<TablePlan> tables, RunContext own, int maxJobs) {
        Retry fresh = new Retry(own.sessionPool(), own.listener());
        return DifferenceSpool.joinTables(
                new SliceCoordinator(own, fresh, Shard.WHOLE, null).compare(tables, Math.min(maxJobs, jobs())));
    }

    /** Reads the catalogs again, and replaces the whole plan. */
    public ComparisonPlan planAgain() {
        ComparisonPlan fresh = context.sessionPool()
                .with(sessions -> ComparisonPlanner.plan(sessions, request, settings, plan.servers()));
        requireTables(fresh);
        plan = fresh;
        context.throttle().limitWorkers(fresh.maxWorkers());
        return fresh;
    }

    /** The selection without the options that only say which tables are compared. */
    public String selectionOfRows() {
        return request.without(Options.TABLE)
                .without(Options.EXCLUDE_TABLE)
                .without(Options.SCHEMA)
                .without(Options.ALL)
                .without(Options.PUBLICATION)
                .without(Options.SUBSCRIPTION)
                .selection();
    }

    /** The remarks on the servers and the run so far. */
    public List<Note> notes() {
        return Stream.of(plan.notes(), connected.monitor().notes(), definitionNotes)
                .flatMap(List::stream)
                .toList();
    }

    public Explained explain() {
        return new Explained(
                PlanPrinter.of(plan, jobs()), plan.decidedOfShard().stream().allMatch(table -> table.error() == null));
    }

    /** The facts of this run so far. */
    public Run run() {
        return connected.run(plan.shard().checksum());
    }

    public ComparisonPlan comparisonPlan() {
        return plan;
    }

    public RunContext context() {
        return context;
    }

    public Retry retry() {
        return retry;
    }
}

package io.pgcmp.internal.run;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.check.CatalogRows;
import io.pgcmp.internal.check.SequenceCheck;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.plan.RunSettings;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.plan.TableSelection;
import io.pgcmp.internal.run.load.LoadMonitor;
import io.pgcmp.internal.run.load.LoadSettings;
import io.pgcmp.internal.run.load.SilenceWatchdog;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.scan.ScanProgress;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SideSettings;
import io.pgcmp.model.Explained;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Note;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run against two servers: the survey of their catalogs, and the comparison of what it found. */
public final class ComparisonRun {
    private static final int MAX_REPLANS = 3;
    private static final Duration TICK = Duration.ofMillis(200);

    private final Instant started = Instant.now();
    private final Request request;
    private final RunContext context;
    private final Retry retry;
    private final ComparisonPlan comparisonPlan;
    private final ShardAssignment share;
    private final LoadMonitor monitor;
    private final int jobs;

    private ComparisonRun(Request request, RunContext context) {
        this.request = request;
        this.context = context;
        SessionPool sessionPool = context.sessionPool();

        SilenceWatchdog watchdog = new SilenceWatchdog(sessionPool, request.get(Options.NET_TIMEOUT));
        WorkerPool.background(() -> {
            while (true) {
                sessionPool.sleep(TICK);
                watchdog.check();
                context.progress().tell(context.listener());
            }
        });
        retry = new Retry(sessionPool, context.listener());
        sessionPool.with(sessions -> true); // A server that cannot be reached at all is not waited for.
        Pair<ServerFacts> servers = retry.with(
                "the catalogs",
                sessions -> sessions.both(session -> ServerFacts.read(session, request.get(Options.LOCK_TIMEOUT))));
        sessionPool.prepareWith(session -> {
            if (servers.get(session.side()).linux()) {
                session.endQueriesWithClient();
            }
        });
        monitor = new LoadMonitor(LoadSettings.of(request), servers, context, watchdog);
        jobs = monitor.jobs();
        WorkerPool.background(monitor::run);
        comparisonPlan = retry.with("the catalogs", sessions -> ComparisonPlan.read(sessions, request, servers));
        monitor.measureLagBy(comparisonPlan.topology().slots());
        share = new ShardAssignment(comparisonPlan, request);
    }

    /**
     * Connects, surveys, and gives the comparison to {@code work}. Interrupting the calling thread cancels every
     * query. Differences go to {@code tempFile}, which the caller closes.
     */
    public static <T> T open(Request request, Listener listener, TempFile tempFile, Function<ComparisonRun, T> work) {
        check(request);
        try (SessionPool sessionPool = new SessionPool(Pair.of(side -> SideSettings.connections(request, side)))) {
            RunContext context = new RunContext(
                    RunSettings.of(request),
                    sessionPool,
                    tempFile,
                    LoadSettings.of(request).throttle(sessionPool),
                    new ScanProgress(),
                    listener,
                    RunContext.Purpose.REPORT);
            return sessionPool.interruptibly(() -> work.apply(new ComparisonRun(request, context)));
        }
    }

    /** Refuses a request that no two servers could serve. */
    public static void check(Request request) {
        if (!TableSelection.selectsTables(request)
                && !request.get(Options.SEQUENCES)
                && !request.get(Options.LARGE_OBJECTS)) {
            throw new PgcmpException("nothing is selected")
                    .hint("Use --table, --schema, --all, --publication or --subscription.");
        }
        if (request.get(Options.RESUME) && !request.has(Options.STATE)) {
            throw new PgcmpException("--resume needs --state");
        }
    }

    public ComparisonPlan comparisonPlan() {
        return comparisonPlan;
    }

    public RunContext context() {
        return context;
    }

    public Retry retry() {
        return retry;
    }

    public Explained explain() {
        return new Explained(
                PlanPrinter.of(comparisonPlan, share, jobs),
                share.decided().stream().allMatch(table -> table.error() == null));
    }

    /** The facts of this run so far. */
    public Run run() {
        return new Run(
                Pair.of(side -> {
                    ServerFacts server = comparisonPlan.servers().get(side);
                    return new Run.Server(
                            context.sessionPool().connections(side).toString(), server.identity(), server.version());
                }),
                share.checksum(),
                request.get(Options.SHARD),
                started,
                Duration.between(started, Instant.now()));
    }

    /** Compares everything selected. Saved state counts as finished only once {@code deliver} has returned. */
    public Result compare(Consumer<Result> deliver) {
        return compare(RunContext.Purpose.REPORT, deliver);
    }

    /** Compares for a repair. If {@code keysSuffice}, the differences are in no order, and tell only keys and kinds. */
    public Result find(boolean keysSuffice) {
        // Saved state may be resumed by a run that reports.
        return compare(
                keysSuffice && !request.has(Options.STATE) ? RunContext.Purpose.KEYS : RunContext.Purpose.LOOKUP,
                result -> {});
    }

    /** Compares these plans for a repair, in place of the survey's. */
    public Result find(List<TablePlan> plans) {
        SliceCutter slices = new SliceCutter(context.with(RunContext.Purpose.LOOKUP), retry, Shard.WHOLE, null);
        return result(DifferenceSpool.joinTables(new ArrayList<>(slices.compare(plans, jobs))), List.of());
    }

    private Result compare(RunContext.Purpose purpose, Consumer<Result> deliver) {

        try (Checkpoint state =
                request.has(Options.STATE) ? new Checkpoint(request, run(), context.tempFile()) : null) {
            List<TableResult> parts = new ArrayList<>(share.decided());
            SliceCutter slices = new SliceCutter(context.with(purpose), retry, share.ofEachTable(), state);
            parts.addAll(slices.compare(share.plans(), jobs));
            for (int round = 0; round < MAX_REPLANS; round++) {
                List<TablePlan> altered = replan(parts);
                if (altered.isEmpty()) {
                    break;
                }
                altered.forEach(plan -> parts.removeIf(part -> part.table().equals(plan.name())));
                parts.addAll(slices.compare(altered, jobs));
            }
            sequences().ifPresent(sequences -> {
                if (comparisonPlan.plans().isEmpty()
                        && comparisonPlan.decided().isEmpty()
                        && sequences.error() == null
                        && sequences.counts().rows1() == 0) {
                    throw new PgcmpException("no table or sequence is selected");
                }
                parts.add(sequences);
            });
            context.sessionPool().checkRunning();
            Result result = result(
                    purpose == RunContext.Purpose.KEYS
                            ? DifferenceSpool.joinTables(parts)
                            : DifferenceSpool.joinTables(parts, context.tempFile()),
                    state == null ? List.of() : state.notes());
            deliver.accept(result);
            if (state != null && result.status() != Status.ERROR) {
                state.finish();
            } else if (state != null && !retry.serverIsGone()) {
                state.endWithErrors();
            }
            return result;
        }
    }

    /**
     * New plans for the tables that failed and have been altered since the survey, as by the DDL that pgcmp gave way
     * to. Shards that split a table would no longer agree on its columns, so for them the failure stands.
     */
    private List<TablePlan> replan(List<TableResult> parts) {
        Set<String> failed = parts.stream()
                .filter(part -> part.error() != null)
                .map(TableResult::table)
                .collect(Collectors.toSet());
        if (share.ofEachTable().count() > 1
                || comparisonPlan.plans().stream().noneMatch(plan -> failed.contains(plan.name()))) {
            return List.of();
        }
        try {
            return comparisonPlan.update(
                    context.sessionPool()
                            .with(sessions -> ComparisonPlan.read(sessions, request, comparisonPlan.servers())),
                    failed);
        } catch (PgcmpException e) {
            return List.of(); // The tables' own failures say more.
        }
    }

    /** Compares the sequences, if this run is to. */
    public Optional<TableResult> sequences() {
        return share.hasSequences() ? Optional.of(compareSequences()) : Optional.empty();
    }

    private TableResult compareSequences() {
        try {
            if (comparisonPlan.servers().map(ServerFacts::instance).same()) {
                throw new PgcmpException("both sides are the same database");
            }
            return retry.with(
                    "the sequences",
                    sessions ->
                            SequenceCheck.compare(sessions, request, comparisonPlan.servers(), comparisonPlan.plans()));
        } catch (PgcmpException e) {
            return TableResult.failed(SequenceCheck.TABLE, e);
        }
    }

    private Result result(List<TableResult> tables, List<Note> moreNotes) {

        List<Note> notes = Stream.of(comparisonPlan.notes(), monitor.notes(), moreNotes)
                .flatMap(List::stream)
                .toList();
        return new Result(run(), tables, CatalogRows.findings(tables), notes, context.tempFile()::close);
    }
}

package io.pgcmp.internal.run;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.plan.RunSettings;
import io.pgcmp.internal.run.load.LoadMonitor;
import io.pgcmp.internal.run.load.LoadSettings;
import io.pgcmp.internal.run.load.SilenceWatchdog;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.scan.ScanProgress;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SideSettings;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Request;
import io.pgcmp.model.Run;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;

/** A run that has connected to both servers and started its monitors, and has no plan yet. */
public final class ConnectedRun {
    private static final Duration WATCHDOG_INTERVAL = Duration.ofMillis(200);

    private final Instant started = Instant.now();
    private final RunContext context;
    private final Retry retry;
    private final Pair<ServerFacts> servers;
    private final LoadMonitor monitor;

    /** As {@link ComparisonRun#open}, but without planning. */
    public static <T> T open(
            Request request,
            RunSettings settings,
            Listener listener,
            TempFile tempFile,
            Function<ConnectedRun, T> work) {
        try (SessionPool sessionPool = new SessionPool(Pair.of(side -> SideSettings.connections(request, side)))) {
            RunContext context = new RunContext(
                    settings,
                    sessionPool,
                    tempFile,
                    LoadSettings.of(request).throttle(sessionPool),
                    new ScanProgress(),
                    listener);
            return sessionPool.interruptibly(() -> work.apply(new ConnectedRun(request, context)));
        }
    }

    private ConnectedRun(Request request, RunContext context) {
        this.context = context;
        retry = new Retry(context.sessionPool(), context.listener());
        SilenceWatchdog watchdog = startWatchdog(context);
        servers = connect(context, retry);
        monitor = new LoadMonitor(LoadSettings.of(request), servers, context, watchdog);
        WorkerPool.background(monitor::run);
    }

    private static SilenceWatchdog startWatchdog(RunContext context) {
        SilenceWatchdog watchdog =
                new SilenceWatchdog(context.sessionPool(), context.settings().netTimeout());
        WorkerPool.background(() -> {
            while (true) {
                context.sessionPool().sleep(WATCHDOG_INTERVAL);
                watchdog.check();
                context.progress().tell(context.listener());
            }
        });
        return watchdog;
    }

    private static Pair<ServerFacts> connect(RunContext context, Retry retry) {
        context.sessionPool().with(sessions -> true); // A server that cannot be reached at all is not waited for.
        Pair<ServerFacts> servers = retry.with(
                "the catalogs",
                sessions -> sessions.both(
                        session -> ServerFacts.read(session, context.settings().lockTimeout())));
        context.sessionPool().prepareWith(session -> {
            if (servers.get(session.side()).linux()) {
                session.endQueriesWithClient();
            }
        });
        return servers;
    }

    /** The facts of this run so far, with the checksum of what it has selected. */
    public Run run(String selection) {
        return new Run(
                Pair.of(side -> {
                    ServerFacts server = servers.get(side);
                    return new Run.Server(
                            context.sessionPool().connections(side).toString(), server.identity(), server.version());
                }),
                selection,
                context.settings().shard(),
                started,
                Duration.between(started, Instant.now()));
    }

    public RunContext context() {
        return context;
    }

    public Retry retry() {
        return retry;
    }

    public Pair<ServerFacts> servers() {
        return servers;
    }

    public int jobs(ComparisonPlan plan) {
        return Math.min(monitor.jobs(), plan.maxWorkers());
    }

    LoadMonitor monitor() {
        return monitor;
    }
}

package io.pgcmp.internal.audit;

import io.pgcmp.audit.AuditListener;
import io.pgcmp.audit.Audits;
import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.audit.config.AuditConfig;
import io.pgcmp.internal.audit.config.AuditTask;
import io.pgcmp.internal.audit.history.RunHistory;
import io.pgcmp.internal.audit.schedule.ConnectionBudgets;
import io.pgcmp.internal.io.OutputPaths;
import io.pgcmp.internal.io.OutputTarget;
import io.pgcmp.internal.report.html.AuditIndexPage;
import io.pgcmp.internal.report.html.AuditIndexPage.ListedRun;
import io.pgcmp.internal.report.metrics.MetricSeries;
import io.pgcmp.internal.report.metrics.MetricsFile;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Runs or checks the audits of a configuration file, and writes the outputs that cover them all. */
public final class AuditConfigRun {
    /** Stands for all audits in the metrics when the file cannot be used. No audit can have this name. */
    private static final MetricSeries.Labels UNSTARTED = new MetricSeries.Labels("(config)", "");

    private AuditConfigRun() {}

    /** See {@code Pgcmp.audit}. The environment is where {@code dsn-env} looks. */
    public static List<Outcome> run(
            Request request,
            List<String> names,
            Map<String, String> environment,
            AuditListener listener,
            OutputStream stdout) {
        AuditConfig config;
        List<AuditTask> tasks;
        try {
            config = AuditConfig.read(request.get(Audits.CONFIG), paths(request));
            tasks = config.select(names);
        } catch (PgcmpException e) {
            recordRefusal(request, e, stdout);
            throw e;
        }
        config.unused().forEach(server -> listener.notice("no audit uses server \"" + server + "\""));
        try (AuditMetrics metrics = new AuditMetrics(request.find(Options.METRICS), config, stdout)) {
            ConnectionBudgets budgets = new ConnectionBudgets(config, environment);
            AuditRunner runner = new AuditRunner(config, budgets, metrics, environment, listener, stdout);
            return request.get(Audits.CHECK) ? check(request, tasks, runner) : run(request, tasks, runner);
        }
    }

    private static OutputPaths paths(Request request) {
        OutputPaths paths =
                new OutputPaths().spare(request.find(Audits.CONFIG).orElse(Path.of("")), "the configuration");
        request.find(Options.METRICS).ifPresent(file -> paths.claim(file, AuditConfig.METRICS_OWNER));
        request.find(Options.HTML).ifPresent(file -> paths.claim(file, "--html"));
        return paths;
    }

    private static List<Outcome> check(Request request, List<AuditTask> tasks, AuditRunner runner) {
        request.find(Options.HTML).ifPresent(AuditCheckRun::checkCanWrite);
        List<Outcome> outcomes = new ArrayList<>();
        for (AuditTask task : tasks) {
            Outcome outcome = AuditCheckRun.of(task, runner);
            runner.listener().ended(outcome);
            outcomes.add(outcome);
        }
        return outcomes;
    }

    /** A page that cannot be written fails the call, but only after the audits have run and can alert. */
    private static List<Outcome> run(Request request, List<AuditTask> tasks, AuditRunner runner) {
        request.find(Options.HTML).ifPresent(OutputTarget::removeEarlier);
        List<Outcome> outcomes = runner.run(tasks);
        List<ListedRun> runs = outcomes.stream().map(AuditConfigRun::listed).toList();
        request.find(Options.HTML).ifPresent(file -> AuditIndexPage.write(file, runner.stdout(), runs));
        return outcomes;
    }

    private static ListedRun listed(Outcome outcome) {
        Path folder = outcome.folder();
        return new ListedRun(outcome, folder == null ? null : folder.resolve(RunHistory.PAGE));
    }

    /** Makes the page and the metrics that {@code request} names say that no audit could start. Never throws. */
    public static void recordRefusal(Request request, PgcmpException error, OutputStream stdout) {
        if (request.get(Audits.CHECK)) {
            return;
        }
        Consumer<Path> page = file -> AuditIndexPage.writeRefusal(file, stdout, error);
        Consumer<Path> metrics =
                file -> MetricsFile.update(file, stdout, series -> series.putFailure(UNSTARTED, Instant.now()));
        Map.of(Options.HTML, page, Options.METRICS, metrics).forEach((option, writer) -> {
            try {
                paths(request); // Throws if one output would overwrite another file.
                request.find(option).ifPresent(writer);
            } catch (PgcmpException also) {
                error.addSuppressed(also);
            }
        });
    }
}

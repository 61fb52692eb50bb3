package io.pgcmp.internal.audit;

import io.pgcmp.internal.audit.config.AuditConfig;
import io.pgcmp.internal.audit.config.AuditTask;
import io.pgcmp.internal.io.OutputTarget;
import io.pgcmp.internal.report.metrics.MetricSeries;
import io.pgcmp.internal.report.metrics.MetricsFile;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The metrics files of one process. A file is updated as each task ends; a pipe gets everything once, at the end. */
final class AuditMetrics implements AutoCloseable {
    private final Optional<Path> forAll;
    private final List<MetricSeries.Labels> configured;
    private final OutputStream stdout;
    private final Map<Path, Consumer<MetricSeries>> piped = new LinkedHashMap<>();

    AuditMetrics(Optional<Path> forAll, AuditConfig config, OutputStream stdout) {
        this.forAll = forAll;
        this.configured = config.tasks().stream().map(AuditTask::labels).toList();
        this.stdout = stdout;
    }

    Optional<Path> file(AuditTask task) {
        return forAll.or(task::metricsFile);
    }

    /** Also drops the series of audits that are no longer configured, which would else be stale for ever. */
    synchronized void record(AuditTask task, Consumer<MetricSeries> change) {
        file(task).ifPresent(file -> {
            if (OutputTarget.isInPlace(file)) {
                piped.merge(file, change, Consumer::andThen);
            } else {
                MetricsFile.update(file, stdout, change.andThen(metrics -> metrics.retain(configured)));
            }
        });
    }

    @Override
    public synchronized void close() {
        piped.forEach((file, changes) -> MetricsFile.update(file, stdout, changes));
    }
}

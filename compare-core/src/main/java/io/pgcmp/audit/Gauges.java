package io.pgcmp.audit;

import io.pgcmp.model.Options;
import io.pgcmp.report.Metrics;
import io.pgcmp.report.MetricsFile;
import io.pgcmp.report.Target;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The metrics files of one process. A file is updated as each task ends; a pipe gets everything once, at the end. */
final class Gauges implements AutoCloseable {
    private final Optional<Path> forAll;
    private final List<Metrics.Labels> configured;
    private final OutputStream stdout;
    private final Map<Path, Consumer<Metrics>> piped = new LinkedHashMap<>();

    Gauges(Optional<Path> forAll, Config config, OutputStream stdout) {
        this.forAll = forAll;
        this.configured = config.tasks().stream().map(Task::labels).toList();
        this.stdout = stdout;
    }

    Optional<Path> file(Task task) {
        return forAll.or(() -> task.options().find(Options.METRICS));
    }

    /** Also drops the series of audits that are no longer configured, which would else be stale for ever. */
    synchronized void record(Task task, Consumer<Metrics> change) {
        file(task).ifPresent(file -> {
            if (Target.isInPlace(file)) {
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

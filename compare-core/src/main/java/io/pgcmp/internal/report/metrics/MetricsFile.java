package io.pgcmp.internal.report.metrics;

import io.pgcmp.internal.io.AtomicFile;
import io.pgcmp.internal.io.OutputTarget;
import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;

/** A Prometheus text file that several audits share. */
public final class MetricsFile {
    private MetricsFile() {}

    public static MetricSeries read(Path file) {
        try {
            return Files.isRegularFile(file) ? new MetricSeries(Files.readAllBytes(file)) : new MetricSeries();
        } catch (IOException e) {
            throw PgcmpException.io("read \"" + file + "\"", e);
        }
    }

    /**
     * Reads, changes and replaces a file, or creates it, while other threads and processes that do the same wait. Any
     * user may read it, since node_exporter runs as another. A device or a pipe is written in place.
     */
    public static synchronized void update(Path file, OutputStream stdout, Consumer<MetricSeries> change) {
        try (OutputTarget target = OutputTarget.open(file, stdout)) {
            if (target.inPlace()) {
                save(new MetricSeries(), change, target);
                return;
            }
            // The file itself is replaced, so the lock is on another, which stays.
            Path lock = target.file().resolveSibling("." + target.file().getFileName() + ".lock");
            try (FileChannel channel = AtomicFile.openPrivate(lock, StandardOpenOption.CREATE)) {
                channel.lock();
                save(read(target.file()), change, target);
            }
        } catch (IOException e) {
            throw PgcmpException.io("lock \"" + file + "\"", e);
        }
    }

    private static void save(MetricSeries metrics, Consumer<MetricSeries> change, OutputTarget target) {
        change.accept(metrics);
        target.write(metrics::writeTo, AtomicFile.Flag.PUBLIC);
    }
}

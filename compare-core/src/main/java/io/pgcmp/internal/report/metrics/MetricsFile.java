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

    /** A device or a pipe holds no earlier series. */
    public static MetricSeries read(OutputTarget target) {
        Path file = target.file();
        try {
            return !target.inPlace() && Files.isRegularFile(file)
                    ? new MetricSeries(Files.readAllBytes(file))
                    : new MetricSeries();
        } catch (IOException e) {
            throw PgcmpException.io("read \"" + file + "\"", e);
        }
    }

    /**
     * Reads, changes and replaces a file, or creates it, while other threads and processes that do the same wait. Any
     * user may read it, since node_exporter runs as another. A device or a pipe is written in place.
     */
    public static synchronized void update(Path file, OutputStream stdout, Consumer<MetricSeries> change) {
        try (OutputTarget target = OutputTarget.open(file, stdout);
                FileChannel lock = target.inPlace() ? null : lockFile(target.file())) {
            if (lock != null) {
                lock.lock();
            }
            MetricSeries metrics = read(target);
            change.accept(metrics);
            target.write(metrics::writeTo, AtomicFile.Flag.PUBLIC);
        } catch (IOException e) {
            throw PgcmpException.io("lock \"" + file + "\"", e);
        }
    }

    /** The file itself is replaced, so the lock is on another, which stays. */
    private static FileChannel lockFile(Path file) throws IOException {
        return AtomicFile.openPrivate(
                file.resolveSibling("." + file.getFileName() + ".lock"), StandardOpenOption.CREATE);
    }
}

package io.pgcmp.internal.run;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What the library logs while this is open, as a program that uses it would see it. */
final class CapturedLog extends Handler implements AutoCloseable {
    private static final Logger LOGGER = Logger.getLogger("io.pgcmp");

    final Queue<LogRecord> records = new ConcurrentLinkedQueue<>();

    CapturedLog() {
        synchronized (LOGGER) {
            LOGGER.setLevel(Level.FINE);
            LOGGER.addHandler(this);
        }
    }

    List<String> messages() {
        return records.stream().map(LogRecord::getMessage).toList();
    }

    @Override
    public void publish(LogRecord record) {
        records.add(record);
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        synchronized (LOGGER) {
            LOGGER.removeHandler(this);
            if (LOGGER.getHandlers().length == 0) {
                LOGGER.setLevel(null);
            }
        }
    }
}

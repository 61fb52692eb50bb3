package io.pgcmp.cli;

import io.pgcmp.model.PgcmpException;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Shows the library's log for {@code --verbose}, which alone loads this class. The driver's log stays off, since it
 * holds values.
 */
final class VerboseLog extends Handler {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss.SSS");

    /** Where {@link System.Logger} writes by default. It keeps its level only while it is referenced. */
    private final Logger library = Logger.getLogger("io.pgcmp");

    private final Consumer<String> lines;

    VerboseLog(Consumer<String> lines) {
        this.lines = lines;
        library.setLevel(Level.FINE);
        library.addHandler(this);
    }

    @Override
    public synchronized void publish(LogRecord entry) {
        lines.accept(TIME.format(LocalTime.ofInstant(entry.getInstant(), ZoneOffset.UTC)) + " " + entry.getMessage());
        if (entry.getThrown() != null) {
            trace(entry.getThrown());
        }
    }

    /** Only pgcmp's own messages are shown, because a parser's may quote a DSN. */
    synchronized void trace(Throwable failure) {
        String prefix = "";
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            lines.accept(prefix
                    + (cause instanceof PgcmpException
                            ? cause
                            : cause.getClass().getName()));
            for (StackTraceElement frame : cause.getStackTrace()) {
                lines.accept("    at " + frame);
            }
            prefix = "caused by ";
        }
    }

    @Override
    public void flush() {
        // Every line has been written already.
    }

    @Override
    public void close() {
        library.removeHandler(this);
        library.setLevel(null);
    }
}

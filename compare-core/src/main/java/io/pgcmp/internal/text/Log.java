package io.pgcmp.internal.text;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** The library's log, for diagnosis only: all of it is at DEBUG. It must never be given a password or a row's values. */
public final class Log {
    private static final Logger LOGGER = System.getLogger("io.pgcmp");

    private Log() {}

    public static boolean isEnabled() {
        return LOGGER.isLoggable(Level.DEBUG);
    }

    /** The format is that of {@link String#formatted}. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
    public static void debug(String format, @Nullable Object... arguments) {
        if (isEnabled()) {
            LOGGER.log(Level.DEBUG, format.formatted(arguments));
        }
    }

    public static void unexpected(Throwable failure) {
        LOGGER.log(Level.DEBUG, "unexpected failure", failure);
    }
}

package io.pgcmp.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgcmp.internal.text.Log;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A failure in words meant for the user, in PostgreSQL's three parts: message, detail and hint. */
public final class PgcmpException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private @Nullable String detail;
    private @Nullable String hint;
    private String sqlState = "";
    private @Nullable Side side;
    private @Nullable String serverMessage;
    private boolean retryable;

    public PgcmpException(String message) {
        super(message);
    }

    public PgcmpException(String message, Throwable cause) {
        super(message, cause);
    }

    /** Puts any failure into words; one that already has them is returned as it is. */
    public static PgcmpException of(Throwable failure) {
        if (failure instanceof PgcmpException known) {
            return known;
        }
        Log.unexpected(failure);
        if (failure instanceof OutOfMemoryError) {
            return new PgcmpException("pgcmp ran out of memory", failure)
                    .hint("Lower --jobs or --mem, or give Java more with PGCMP_JAVA_OPTS=-Xmx4g.");
        }
        return new PgcmpException("unexpected failure: " + failure, failure);
    }

    /** A failure to read or write a file; {@code action} completes "could not ...". */
    public static PgcmpException io(String action, IOException cause) {
        String reason = cause.getMessage();
        if (cause instanceof FileSystemException file) {
            // Most of these carry their reason in the class name alone.
            String words =
                    cause.getClass().getSimpleName().replace("Exception", "").replaceAll("(?<=.)([A-Z])", " $1");
            reason = requireNonNullElse(file.getReason(), words.toLowerCase(Locale.ROOT));
        }
        return new PgcmpException("could not " + action + ": " + reason, cause);
    }

    public PgcmpException detail(@Nullable String text) {
        detail = text;
        return this;
    }

    public @Nullable String detail() {
        return detail;
    }

    public PgcmpException hint(@Nullable String text) {
        hint = text;
        return this;
    }

    public @Nullable String hint() {
        return hint;
    }

    public PgcmpException sqlState(@Nullable String code) {
        sqlState = requireNonNullElse(code, "");
        return this;
    }

    /** The server's or driver's SQLSTATE; empty when the failure is not theirs. */
    public String sqlState() {
        return sqlState;
    }

    public PgcmpException side(@Nullable Side failed) {
        side = failed;
        return this;
    }

    /** The side on which a query failed; null for any other failure. */
    public @Nullable Side side() {
        return side;
    }

    public PgcmpException serverMessage(@Nullable String text) {
        serverMessage = text;
        return this;
    }

    /** The server's own words, which may quote a value; null if the server sent no error. */
    public @Nullable String serverMessage() {
        return serverMessage;
    }

    public PgcmpException retryable() {
        retryable = true;
        return this;
    }

    /** Whether pgcmp itself gave up work that may succeed if it is begun again. Such a failure has no SQLSTATE. */
    public boolean isRetryable() {
        return retryable;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }

    /** The message, then a {@code detail:} and a {@code hint:} line where there is one. */
    public String describe() {
        return getMessage() + (detail == null ? "" : "\ndetail: " + detail) + (hint == null ? "" : "\nhint: " + hint);
    }
}

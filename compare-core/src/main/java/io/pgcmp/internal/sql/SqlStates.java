package io.pgcmp.internal.sql;

import io.pgcmp.model.PgcmpException;

/** Tells failures apart by SQLSTATE. */
public final class SqlStates {
    public static final String CONNECTION_FAILURE = "08006";

    public static final String INDEX_CORRUPTED = "XX002";
    public static final String INSUFFICIENT_PRIVILEGE = "42501";
    public static final String LOCK_NOT_AVAILABLE = "55P03";
    public static final String TOO_MANY_CONNECTIONS = "53300";

    private SqlStates() {}

    /** The connection broke, or the server is going down or coming up. */
    public static boolean lostServer(PgcmpException failure) {
        return failure.sqlState().startsWith("08") || failure.sqlState().startsWith("57P0");
    }

    /**
     * The server will not run this statement, now or later: a privilege or a function is missing (class 42), or a
     * managed service has turned the function off, for which each has a code of its own.
     */
    public static boolean refused(PgcmpException failure) {
        return failure.sqlState().matches("(42|0A|P0|XX)...|55000");
    }

    /** A data exception, a violated constraint, or an error that a function raised. */
    public static boolean mayQuoteValue(PgcmpException failure) {
        return failure.sqlState().matches("(22|23|P0)...");
    }

    /** A login failed though the server is up: it has no room, or no longer takes the role or its token. */
    static boolean loginRefused(PgcmpException failure) {
        // PgBouncer answers a wrong password with 08P01.
        return failure.sqlState().matches("28...|42501|55000|08P01|" + TOO_MANY_CONNECTIONS);
    }

    /** The same work may well succeed under a new snapshot: class 40 holds recovery conflicts and deadlocks. */
    public static boolean isTransient(PgcmpException failure) {
        return failure.isRetryable()
                || lostServer(failure)
                || failure.sqlState().startsWith("40")
                || failure.sqlState().equals(TOO_MANY_CONNECTIONS);
    }
}

package io.pgcmp.internal.libpq;

import io.pgcmp.model.PgcmpException;
import java.sql.Connection;

/** Opens connections to one side. Thread-safe. Its {@code toString} names the database, and holds no password. */
public interface ConnectionFactory {
    /**
     * Opens a pgjdbc connection in autocommit and simple query mode, without a socket timeout. Every call after the
     * first that succeeded goes to the same address. An interrupt ends the wait.
     *
     * @throws PgcmpException with the server's SQLSTATE, or 08001 if none was reached, or 08004 if we would not go on
     */
    Connection open();
}

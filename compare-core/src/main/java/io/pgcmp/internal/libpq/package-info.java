/**
 * Turns a connection string, as libpq or pgjdbc users type it, into JDBC connections. {@link io.pgcmp.internal.libpq.Dsn}
 * is the way in, as a
 * {@code ConnectionFactory}: a parser and the defaults make {@code ConnectionSettings}, a {@code HostConnector} picks the
 * server, and a {@code LoginAttempt} hands pgjdbc its socket, TLS and password. Uses model and concurrent.
 *
 * <p>A badly quoted password can end up in any part of the string, so no parse error quotes what was typed unless it
 * cannot be such a piece.
 */
@NullMarked
package io.pgcmp.internal.libpq;

import org.jspecify.annotations.NullMarked;

/**
 * Turns a connection string, as libpq or pgjdbc users type it, into JDBC connections. {@link io.pgcmp.connect.dsn.Dsn}
 * is the way in. Uses model.
 */
@NullMarked
package io.pgcmp.connect.dsn;

import org.jspecify.annotations.NullMarked;

package io.pgcmp.internal.libpq;

import java.net.SocketAddress;

/**
 * One way to log in.
 *
 * @param wanted the kind of server that will do: a {@code target_session_attrs} value
 * @param plain whether to do without TLS
 * @param trimmed whether to drop the blanks that end the password file's line
 */
record LoginRoute(HostEntry host, SocketAddress address, String wanted, boolean plain, boolean trimmed) {}

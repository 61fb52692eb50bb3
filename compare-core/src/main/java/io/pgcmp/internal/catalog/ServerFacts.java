package io.pgcmp.internal.catalog;

import static java.util.Objects.requireNonNullElse;

import io.pgcmp.internal.sql.RefusableValues;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.model.PgcmpException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a server says about itself.
 *
 * @param system the cluster's system identifier, which its standbys and clones share. Where it may not be read, a
 *     text that only this running cluster has. So equal values prove one cluster, but unequal ones prove two only if
 *     both servers are {@link #identified}
 * @param instance differs between any two running servers or databases, clones included
 * @param host the address at which the server was reached, as it sees it; empty for a Unix socket
 * @param hasSynchronousStandby whether a commit may wait for a standby before it becomes visible
 * @param searchPath the role's own search path, resolved
 * @param hashProbe differs between servers whose hash functions do, as across byte orders
 * @param parallelWorkers {@code max_parallel_workers}, the best hint that SQL gives of the machine's size
 * @param grantsWorkers whether a query may have parallel workers at all
 * @param freeConnections how many more this role could open
 */
public record ServerFacts(
        String version,
        int majorVersion,
        boolean linux,
        String system,
        String database,
        String instance,
        String host,
        boolean inRecovery,
        boolean hasSynchronousStandby,
        String encoding,
        List<String> searchPath,
        String hashProbe,
        int parallelWorkers,
        boolean grantsWorkers,
        int freeConnections,
        ServerLoad load) {

    /** How many more connections this role could open. */
    public static final String FREE_CONNECTIONS = """
            (SELECT least(current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
                            - coalesce(current_setting('reserved_connections', true)::int, 0) - used.anywhere,
                          CASE WHEN NOT r.rolsuper THEN nullif(r.rolconnlimit, -1) - used.by_role END,
                          CASE WHEN NOT r.rolsuper THEN nullif(d.datconnlimit, -1) - used.here END)
             FROM pg_database d, pg_roles r, LATERAL (
               SELECT count(*) AS anywhere, count(*) FILTER (WHERE usesysid = r.oid) AS by_role,
                      count(*) FILTER (WHERE datid = d.oid) AS here
               FROM pg_stat_activity
               WHERE datid IS NOT NULL AND usesysid IS NOT NULL AND coalesce(backend_type = 'client backend', true)) used
             WHERE d.datname = current_database() AND r.rolname = session_user)""";

    /** The SQL for {@link #instance}. */
    public static final String INSTANCE = """
            (SELECT concat_ws(' ', pg_postmaster_start_time(), current_setting('port'), oid)
             FROM pg_database WHERE datname = current_database())""";

    private static final String QUERY = """
            SELECT split_part(current_setting('server_version'), ' ', 1) AS version, version() ~ 'linux' AS linux,
                   concat_ws(' ', pg_postmaster_start_time(), current_setting('port')) AS started, d.datname,
                   %s AS instance,
                   concat(inet_server_addr()) AS host,
                   pg_is_in_recovery() AS in_recovery, current_setting('server_encoding') AS encoding,
                   current_setting('synchronous_standby_names') <> '' AS synchronous,
                   hashtextextended('the order of bytes' COLLATE "C", 1) AS probe,
                   current_setting('max_parallel_workers') AS workers,
                   (SELECT reset_val <> '0' FROM pg_settings WHERE name = 'max_parallel_workers_per_gather')
                     AND current_setting('max_parallel_workers') <> '0' AS grants_workers
            FROM pg_database d WHERE d.datname = current_database()""".formatted(INSTANCE);

    private static final int OLDEST_VERSION = 12;

    private static final String UNIDENTIFIED = "unknown, running since ";

    public static ServerFacts read(Session session, Duration lockTimeout) {
        if (session.majorVersion() < OLDEST_VERSION) {
            throw new PgcmpException(session.side() + " runs PostgreSQL " + session.majorVersion())
                    .hint("pgcmp needs PostgreSQL " + OLDEST_VERSION + " or later.");
        }
        List<List<ResultRow>> results = session.begin(
                new SessionSettings("UTC", null, lockTimeout),
                "SELECT pg_catalog.current_schemas(false)::pg_catalog.text[] AS path; "
                        + "SET LOCAL search_path = pg_catalog; " + QUERY + "; COMMIT");
        ResultRow row = results.get(1).get(0);
        Map<String, String> probes = new HashMap<>(ServerLoad.PROBES);
        probes.put("system", "(pg_control_system()).system_identifier");
        probes.put("free", FREE_CONNECTIONS);
        ResultRow probed = new RefusableValues(SessionSettings.plain(lockTimeout)).read(session, probes);
        return new ServerFacts(
                row.text("version"),
                session.majorVersion(),
                row.flag("linux"),
                requireNonNullElse(probed.optional("system"), UNIDENTIFIED + row.text("started")),
                row.text("datname"),
                row.text("instance"),
                row.text("host"),
                row.flag("in_recovery"),
                row.flag("synchronous"),
                row.text("encoding"),
                results.get(0).get(0).list("path"),
                row.text("probe"),
                (int) row.number("workers"),
                row.flag("grants_workers"),
                (int) probed.numberOr("free", Integer.MAX_VALUE),
                ServerLoad.of(probed));
    }

    /**
     * Names the database in a way that outlasts changes of address and, if it is {@link #identified}, restarts and
     * failovers.
     */
    public String identity() {
        return system + "/" + database;
    }

    /** Whether this role may call {@code pg_control_system()}. */
    public boolean identified() {
        return isIdentified(system);
    }

    /** Whether an {@link #identity}, as a file holds it, is that of a server which was {@link #identified}. */
    public static boolean isIdentified(String identity) {
        return !identity.startsWith(UNIDENTIFIED);
    }

    /** Whether the other {@link #identity} is this database's, or could be because one of the two is unknown. */
    public boolean mayBe(String identity) {
        return (identified() && isIdentified(identity))
                ? identity.equals(identity())
                : identity.substring(identity.indexOf('/') + 1).equals(database);
    }
}

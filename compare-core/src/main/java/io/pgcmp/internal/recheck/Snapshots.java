package io.pgcmp.internal.recheck;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.PgcmpException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Starts the transactions in which tables are read. */
public final class Snapshots {
    /** Long enough for a lock that is free, too short to queue behind DDL that is itself waiting for pgcmp. */
    public static final Duration NO_WAIT = Duration.ofMillis(50);

    /**
     * TRUNCATE or a rewrite makes a table look empty to an older snapshot. Once the table is locked, that shows as a
     * file other than the one that the snapshot's catalog names.
     */
    private static final String GUARD = """
            SELECT ARRAY(SELECT %1$s FROM unnest(%3$s::regclass[]) WITH ORDINALITY t(oid, place) ORDER BY place) AS definitions,
                   ARRAY(SELECT %2$s FROM unnest(%3$s::regclass[]) WITH ORDINALITY t(oid, place) ORDER BY place) AS links,
                   EXISTS (SELECT FROM pg_locks l
                           WHERE l.pid = pg_backend_pid() AND l.relation >= 16384
                             AND coalesce(pg_relation_filenode(l.relation), 0)
                                 IS DISTINCT FROM (SELECT relfilenode FROM pg_class WHERE oid = l.relation)) AS outdated,
                   ARRAY(SELECT relfilenode::text FROM pg_locks l JOIN pg_class c ON c.oid = l.relation
                         WHERE l.pid = pg_backend_pid() AND l.relation >= 16384 AND c.relkind IN ('r', 'm')) AS files""";

    private static final String HOLDER = """
            SELECT pid, granted FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND relation IN %s
              AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) ORDER BY granted DESC LIMIT 1""";

    private Snapshots() {}

    /**
     * Takes a snapshot and an ACCESS SHARE lock, and makes sure that the table is still the one that was planned for.
     * Returns the files that hold its rows.
     */
    public static Set<String> begin(Session session, TablePlan plan) {
        Table table = plan.tables().get(session.side());
        try {
            String sql = lock(table) + guard(List.of(table));
            List<ResultRow> guard = session.begin(plan.settings(), sql).get(1);
            check(session, List.of(table), guard);
            return Set.copyOf(guard.get(0).list("files"));
        } catch (PgcmpException e) {
            throw e.sqlState().equals(SqlStates.LOCK_NOT_AVAILABLE) ? locked(session, plan, e) : e;
        }
    }

    /** The same for tables with the same settings, in one round trip. Fails if any lock is not free. */
    public static void beginAll(Session session, List<TablePlan> plans) {
        List<Table> tables =
                plans.stream().map(plan -> plan.tables().get(session.side())).toList();
        String locks = tables.stream().map(Snapshots::lock).collect(Collectors.joining());
        SessionSettings settings = plans.get(0).settings().withLockTimeout(NO_WAIT);
        check(session, tables, session.begin(settings, locks + guard(tables)).get(tables.size()));
    }

    /** Joins the snapshot of a session that holds the table's lock. */
    public static void join(Session session, TablePlan plan, String snapshot) {
        session.begin(
                plan.settings().withLockTimeout(NO_WAIT),
                "SET TRANSACTION SNAPSHOT " + Sql.literal(snapshot) + "; "
                        + lock(plan.tables().get(session.side())));
    }

    /** Not LOCK TABLE, which takes neither column grants nor materialized views and foreign tables. */
    private static String lock(Table table) {
        return "SELECT FROM " + table.from() + " t LIMIT 0; ";
    }

    public static String guard(List<Table> tables) {
        return GUARD.formatted(
                TableReader.DEFINITION.formatted("t.oid"),
                TableReader.LINKS.formatted("t.oid"),
                Sql.array(
                        tables.stream().map(table -> table.entry().name().sql()).toList()));
    }

    public static void check(Session session, List<Table> tables, List<ResultRow> guard) {
        if (guard.get(0).flag("outdated")) {
            throw new PgcmpException("a table was rewritten on " + session.side() + " just as it was to be read")
                    .retryable();
        }
        List<String> definitions = guard.get(0).list("definitions");
        List<String> links = guard.get(0).list("links");
        for (int i = 0; i < tables.size(); i++) {
            Table table = tables.get(i);
            if (!table.fingerprint().isEmpty()
                    && !(table.fingerprint().equals(definitions.get(i))
                            && table.entry().links().equals(links.get(i)))) {
                throw new PgcmpException(
                                "table \"" + table.name() + "\" was altered on " + session.side() + " during the run")
                        .hint("Run the comparison again.");
            }
        }
    }

    private static PgcmpException locked(Session session, TablePlan plan, PgcmpException cause) {
        Table table = plan.tables().get(session.side());
        session.script("ROLLBACK");
        String holderQuery =
                HOLDER.formatted(TableReader.TREE.formatted(table.relation().oid()));
        List<ResultRow> holders = session.once(plan.settings(), holderQuery);
        String message = "could not lock table \"" + table.name() + "\" on " + session.side() + " within "
                + Units.time(plan.settings().lockTimeout());
        return new PgcmpException(message, cause)
                .detail(holders.isEmpty() ? null : describeHolder(holders.get(0)))
                .hint("Try again later, or raise --lock-timeout.")
                .sqlState(cause.sqlState());
    }

    private static String describeHolder(ResultRow holder) {
        String who = holder.optional("pid") == null ? "A prepared transaction" : "Process " + holder.text("pid");
        return who + (holder.flag("granted") ? " holds" : " is waiting for") + " an ACCESS EXCLUSIVE lock on it.";
    }
}

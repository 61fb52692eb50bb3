package io.pgcmp.internal.cutover;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.replication.ReplicationHealth;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the sessions and prepared transactions of one side that write to the tables. Needs no privilege. */
record WritingSessions(Session session, CutoverScope scope, SessionSettings settings) {
    /**
     * A transaction that has written holds a lock on the table and one on its own id until it ends. A table that it has
     * created is not in the catalog yet; it is told from a temporary one by the lock on its schema. Autovacuum, which
     * has no role, takes both locks to cut off empty pages. Removing a large object locks only that object.
     */
    private static final String WRITERS = """
            WITH locks AS MATERIALIZED (SELECT *, coalesce(relation, classid) AS target FROM pg_locks WHERE granted)
            SELECT w.pid, max(gid) AS gid, max(coalesce(usename, owner)::text) AS role, max(application_name) AS application,
                   max(host(client_addr)) AS address, min(w.target::int8) AS relation,
                   bool_or(w.mode = 'AccessExclusiveLock' AND w.relation IN (SELECT oid FROM pg_class)) AS exclusive
            FROM locks w JOIN locks x ON x.virtualtransaction = w.virtualtransaction AND x.locktype = 'transactionid' AND x.mode = 'ExclusiveLock'
            LEFT JOIN pg_prepared_xacts p ON p.transaction = x.transactionid LEFT JOIN pg_stat_activity a ON a.pid = w.pid
            WHERE w.locktype IN ('relation', 'object') AND w.mode IN ('RowExclusiveLock', 'AccessExclusiveLock')
              AND w.database = (SELECT oid FROM pg_database WHERE datname = current_database())
              AND (a.pid IS NULL OR a.usesysid IS NOT NULL)
              AND (w.target = ANY (%s::oid[] || '{pg_largeobject,pg_largeobject_metadata}'::regclass[]::oid[])
                   OR (NOT EXISTS (SELECT FROM pg_class WHERE oid = w.target) AND EXISTS (
                         SELECT FROM locks s JOIN pg_namespace n ON n.oid = s.objid AND s.classid = 'pg_namespace'::regclass
                         WHERE s.virtualtransaction = w.virtualtransaction AND nspname !~ '^pg_')))
            GROUP BY w.pid, w.virtualtransaction ORDER BY 1, 2""";

    /** Without privileges it cannot be seen when another role's session last did something. */
    private static final String ACTIVE = """
            SELECT pid, NULL AS gid, usename::text AS role, application_name AS application, host(client_addr) AS address
            FROM pg_stat_activity
            WHERE datname = current_database() AND usesysid IS NOT NULL AND application_name <> current_setting('application_name')
              AND pid NOT IN %s AND (backend_type IS NULL OR state_change >= %s::timestamptz)
            ORDER BY 1""";

    /** Those whose transactions have written, and have not ended. */
    List<Finding> now() {
        return find(row -> true);
    }

    /** Those of them that keep others from reading a table or its definition, as after TRUNCATE or ALTER TABLE. */
    List<Finding> excludingReaders() {
        return find(row -> row.flag("exclusive"));
    }

    private List<Finding> find(Predicate<ResultRow> wanted) {
        Side side = session.side();
        List<Long> tables = scope.tables(side).stream().map(ScopedRelation::oid).toList();
        List<Finding> findings = new ArrayList<>();
        for (ResultRow row : session.once(settings, WRITERS.formatted(Sql.array(tables)))) {
            if (wanted.test(row)) {
                String table = scope.byOid(side, row.number("relation"))
                        .map(each -> each.name().toString())
                        .orElse("a new table or a large object");
                String detail = "has written to " + table + " on " + side + " in a transaction that had not ended";
                findings.add(finding(row, Finding.Severity.BLOCKER, detail));
            }
        }
        return findings;
    }

    /** A short transaction holds its locks for less than a millisecond, so this looks until it sees one. */
    List<Finding> within(Duration time) {
        Deadline deadline = Deadline.after(time);
        List<Finding> findings = now();
        while (findings.isEmpty() && !deadline.hasPassed()) {
            findings = now();
        }
        return findings;
    }

    /** Those that were seen writing, and the other sessions that have been active since that time. */
    List<Finding> withSuspects(List<Finding> seen, String since) {
        List<Finding> findings = new ArrayList<>(seen);
        Set<String> certain = findings.stream().map(Finding::object).collect(Collectors.toSet());
        session.once(settings, ACTIVE.formatted(ReplicationHealth.PROCESSES, Sql.literal(since))).stream()
                .map(row -> finding(row, Finding.Severity.WARNING, "may be what writes to " + session.side()))
                .filter(each -> !certain.contains(each.object()))
                .forEach(findings::add);
        return findings;
    }

    private Finding finding(ResultRow row, Finding.Severity severity, String detail) {
        OpenTransaction transaction = new OpenTransaction(session.side(), row.optional("pid"), row.optional("gid"));
        String who = Stream.of("role", "application", "address")
                .filter(field -> !Objects.toString(row.optional(field), "").isEmpty())
                .map(field -> field + " " + row.text(field))
                .collect(Collectors.joining(", "));
        String described = who.isEmpty() ? detail : detail + " (" + who + ")";
        return new Finding(Finding.ObjectKind.SESSION, transaction.name(), severity, described, transaction.remedy());
    }
}

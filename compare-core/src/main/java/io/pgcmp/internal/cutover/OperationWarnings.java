package io.pgcmp.internal.cutover;

import io.pgcmp.internal.replication.ReplicationHealth;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Warns of what will not stop the switch, but may spoil the hours around it. */
record OperationWarnings(SessionPair sessions, SessionSettings settings) {
    static final Duration LONG_TRANSACTION = Duration.ofMinutes(1);

    /** A restored table has statistics but no time of an ANALYZE. One that holds only dead rows has the reverse. */
    private static final String UNANALYZED = """
            SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            WHERE c.oid = ANY (%s::oid[]) AND has_table_privilege(c.oid, 'SELECT')
              AND coalesce(pg_stat_get_last_analyze_time(c.oid), pg_stat_get_last_autoanalyze_time(c.oid)) IS NULL
              AND NOT EXISTS (SELECT FROM pg_stats WHERE schemaname = nspname AND tablename = relname OFFSET 0)""";

    private static final String PUBLISHING = """
            SELECT name, setting FROM pg_settings
            WHERE (name, setting) IN (('wal_level', 'minimal'), ('wal_level', 'replica'), ('max_wal_senders', '0'), ('max_replication_slots', '0'))""";

    /** Another role's times are hidden without privileges, but not whether it holds back vacuum. */
    private static final String TRANSACTIONS = """
            SELECT pid, NULL AS gid, usename::text, (extract(epoch FROM now() - xact_start) * 1000)::int8 AS millis
            FROM pg_stat_activity
            WHERE datname = current_database() AND usesysid IS NOT NULL AND application_name <> current_setting('application_name')
              AND pid NOT IN %s
              AND (xact_start IS NOT NULL OR (backend_type IS NULL AND coalesce(backend_xid, backend_xmin) IS NOT NULL))
            UNION ALL SELECT NULL, gid, owner::text, (extract(epoch FROM now() - prepared) * 1000)::int8
            FROM pg_prepared_xacts WHERE database = current_database()""".formatted(ReplicationHealth.PROCESSES);

    /** Replication copies rows, and no statistics. */
    List<Finding> missingStatistics(CutoverScope scope) {
        List<Long> filled = scope.plan().plans().stream()
                .map(table -> table.tables().side2())
                .filter(table -> table.size().heapBytes() > 0)
                .map(table -> table.relation().oid())
                .toList();
        String detail = "side 2 has no planner statistics for it";
        return sessions.side2().once(settings, UNANALYZED.formatted(Sql.array(filled))).stream()
                .flatMap(row -> scope.byOid(Side.TWO, row.number("oid")).stream())
                .map(ScopedRelation::name)
                .sorted()
                .map(table ->
                        Finding.warning(ObjectKind.STATISTICS, table.toString(), detail, "ANALYZE " + table.sql()))
                .toList();
    }

    List<Finding> noWayBack() {
        List<Finding> findings = new ArrayList<>();
        for (ResultRow row : sessions.side2().once(settings, PUBLISHING)) {
            String name = row.text("name");
            String detail = "it is " + row.text("setting")
                    + " on side 2, which so cannot publish: there is no way back after the switch";
            String sql = "ALTER SYSTEM SET " + name + (name.equals("wal_level") ? " = logical" : " = 10");
            findings.add(Finding.warning(
                    ObjectKind.SETTING, name, detail, RemedyText.after("Plan a restart", Side.TWO, sql)));
        }
        return findings;
    }

    static List<Finding> otherSlots(ReplicationHealth health) {
        List<Finding> findings = new ArrayList<>();
        String detail = "whatever reads this slot of side 1 gets no changes after the switch";
        for (String slot : health.otherSlots()) {
            String sql = "SELECT pg_drop_replication_slot(" + Sql.literal(slot) + ")";
            String remedy = RemedyText.after("Move its consumer to side 2", Side.ONE, sql);
            findings.add(Finding.warning(ObjectKind.SLOT, slot, detail, remedy));
        }
        return findings;
    }

    /** The freeze has to wait for these, or to end them. */
    List<Finding> longTransactions(Duration minAge, String role) {
        List<Finding> findings = new ArrayList<>();
        List<ResultRow> open = sessions.side1().once(settings, TRANSACTIONS);
        for (ResultRow row : open) {
            if (row.numberOr("millis", -1) >= minAge.toMillis()) {
                OpenTransaction transaction = new OpenTransaction(Side.ONE, row.optional("pid"), row.optional("gid"));
                String detail = "role " + Sql.name(row.text("usename")) + " has had a transaction open on side 1 for "
                        + Units.time(Duration.ofMillis(row.number("millis")));
                findings.add(Finding.warning(ObjectKind.SESSION, transaction.name(), detail, transaction.remedy()));
            }
        }
        if (open.stream().anyMatch(row -> row.optional("millis") == null)) {
            findings.add(Finding.warning(
                    ObjectKind.SESSION,
                    "sessions of other roles",
                    "role " + Sql.name(role) + " may not see how long their transactions have been open on side 1",
                    RemedyText.on(Side.ONE, "GRANT pg_read_all_stats TO " + Sql.name(role))));
        }
        return findings;
    }
}

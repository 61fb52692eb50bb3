package io.pgcmp.internal.repair.sql;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.PgcmpException;
import java.util.List;

/**
 * What side 2's catalog says about writing to a table and its partitions.
 *
 * @param identities the identity columns that are GENERATED ALWAYS
 * @param needsReplicaRole whether a trigger, foreign key or rule acts differently for the apply worker
 * @param reacts whether a trigger or rule fires even for the apply worker
 * @param deferredChecks one of {@link DeferredConstraintChecks} for each deferrable constraint
 * @param mayRefuseOldRows whether a stored row may fail a check: one that is NOT VALID, or whose result can change
 * @param checkedDomains the columns whose types may have such a check
 * @param functionSchemas those of the users' functions that a write calls
 */
public record WriteConstraints(
        List<String> identities,
        List<ConstraintIndex> indexes,
        boolean needsReplicaRole,
        boolean reacts,
        List<String> deferredChecks,
        boolean mayRefuseOldRows,
        List<String> checkedDomains,
        List<String> functionSchemas) {
    /** A unique or exclusion index, with every column that it reads. A plain one has no expression or predicate. */
    public record ConstraintIndex(List<String> columns, boolean plain) {}

    static final String REPLICA_ROLE = "SET LOCAL session_replication_role = replica";

    private static final String INSUFFICIENT_PRIVILEGE = "42501";

    private static final String QUERY = """
            WITH typed AS (SELECT attname FROM pg_attribute WHERE attrelid = %1$d AND attnum > 0 AND atttypid >= 16384),
            checks AS (SELECT * FROM pg_constraint WHERE contype IN ('c', 'n')
                         AND (conrelid IN %2$s OR contypid >= 16384 AND EXISTS (SELECT FROM typed))),
            doubtful AS (SELECT contypid FROM checks WHERE NOT convalidated OR conbin::text ~ 'SQLVALUEFUNCTION' OR EXISTS (
                           SELECT FROM regexp_matches(conbin::text, 'funcid ([0-9]+)', 'g') called
                           JOIN pg_proc p ON p.oid = called[1]::oid WHERE provolatile <> 'i' OR p.oid >= 16384)),
            callers(classid, objid) AS (
              SELECT tableoid, oid FROM pg_constraint WHERE oid IN (SELECT oid FROM checks)
              UNION SELECT tableoid, oid FROM pg_attrdef WHERE adrelid IN %2$s
              UNION SELECT tableoid, oid FROM pg_trigger WHERE tgrelid IN %2$s AND tgenabled IN ('A', 'R')
              UNION SELECT 'pg_class'::regclass, indexrelid FROM pg_index WHERE indrelid IN %2$s
              UNION SELECT 'pg_class'::regclass, oid FROM %2$s tree)
            SELECT ARRAY(SELECT attname::text FROM pg_attribute
                         WHERE attrelid = %1$d AND attidentity = 'a' AND NOT attisdropped) AS identities,
                   ARRAY(SELECT tgenabled::text FROM pg_trigger
                         WHERE tgrelid IN %2$s AND tgfoid <> 'unique_key_recheck'::regproc
                         UNION SELECT ev_enabled::text FROM pg_rewrite WHERE ev_class IN %2$s) AS firing,
                   -- The bits of tgtype: 1 is FOR EACH ROW, and 28 are INSERT, DELETE and UPDATE.
                   (SELECT min(tgname::text) FROM pg_trigger WHERE tgrelid = %1$d AND tgenabled IN ('A', 'R')
                      AND tgtype & 1 = 0 AND tgtype & 28 <> 0) AS statement_trigger,
                   EXISTS (SELECT FROM doubtful) AS doubtful,
                   ARRAY(SELECT attname::text FROM typed WHERE EXISTS (SELECT FROM doubtful WHERE contypid <> 0)) AS domains,
                   ARRAY(SELECT DISTINCT nspname::text FROM callers JOIN pg_depend USING (classid, objid)
                         JOIN pg_proc p ON refclassid = p.tableoid AND refobjid = p.oid
                         JOIN pg_namespace n ON n.oid = pronamespace WHERE p.oid >= 16384 ORDER BY 1) AS schemas;
            SELECT DISTINCT plain, ARRAY(
                     SELECT attname::text FROM pg_attribute
                     WHERE attrelid = indrelid AND attnum > 0
                       AND (attnum = ANY (indkey[0:indnkeyatts - 1]) OR NOT plain AND attnum IN (
                              SELECT refobjsubid FROM pg_depend
                              WHERE classid = 'pg_class'::regclass AND objid = indexrelid AND refobjid = indrelid))
                     ORDER BY 1) AS columns
            FROM pg_index, LATERAL (SELECT indisunique AND indexprs IS NULL AND indpred IS NULL) kind(plain)
            WHERE indrelid IN %2$s AND (indisunique OR indisexclusion);
            %3$s;
            COMMIT""";

    /** Refuses a table on which any write would run what the apply worker never does. */
    public static WriteConstraints read(Session session, Table table, SessionSettings settings) {
        long oid = table.relation().oid();
        List<List<ResultRow>> results = session.begin(
                settings, QUERY.formatted(oid, TableReader.TREE.formatted(oid), DeferredConstraintChecks.query(oid)));
        ResultRow row = results.get(0).get(0);
        String trigger = row.optional("statement_trigger");
        if (trigger != null) {
            throw cannotWrite(table)
                    .detail("Statement trigger " + Sql.name(trigger)
                            + " would fire, which it never does for the apply worker.")
                    .hint("For the time of the repair or undo: ALTER TABLE "
                            + table.name().sql() + " DISABLE TRIGGER " + Sql.name(trigger) + ";");
        }
        List<String> firing = row.list("firing");
        return new WriteConstraints(
                row.list("identities"),
                results.get(1).stream()
                        .map(index -> new ConstraintIndex(index.list("columns"), index.flag("plain")))
                        .toList(),
                firing.contains("O") || firing.contains("R"),
                firing.contains("A") || firing.contains("R"),
                results.get(2).stream().map(DeferredConstraintChecks::statement).toList(),
                row.flag("doubtful"),
                row.list("domains"),
                row.list("schemas"));
    }

    /** Whether writes are to use the replica role. It is tried, since hosted services grant it in ways of their own. */
    public boolean usesReplicaRole(Session session, Table table, boolean writesNow) {
        if (!deferredChecks.isEmpty() && !needsReplicaRole && !reacts) {
            return false; // The server's own check is cheaper, and sees other transactions' rows too.
        }
        String role = session.one("SELECT session_user AS role").text("role");
        try {
            session.script("BEGIN; " + REPLICA_ROLE + "; COMMIT");
            return true;
        } catch (PgcmpException e) {
            if (!e.sqlState().equals(INSUFFICIENT_PRIVILEGE)) {
                throw e;
            }
            session.script("ROLLBACK");
            if (needsReplicaRole && writesNow) {
                throw cannotWrite(table)
                        .detail(
                                "It has triggers, rules or foreign keys, and the role may not set session_replication_role.")
                        .hint(
                                session.majorVersion() >= 15
                                        ? "GRANT SET ON PARAMETER session_replication_role TO " + Sql.name(role) + ";"
                                        : "Connect as a superuser. Before PostgreSQL 15 the setting cannot be granted.");
            }
            return needsReplicaRole;
        }
    }

    private static PgcmpException cannotWrite(Table table) {
        return new PgcmpException("cannot write to table \"" + table.name() + "\" on side 2 as replication does");
    }
}

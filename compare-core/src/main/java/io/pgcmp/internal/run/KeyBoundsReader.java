package io.pgcmp.internal.run;

import io.pgcmp.internal.plan.ColumnPlan;
import io.pgcmp.internal.plan.DifferenceUse;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Difference;
import io.pgcmp.model.KeyBounds;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Reads the two ends of side 1's key index, for the tables in which several rows differ. */
final class KeyBoundsReader {
    /** Each costs a round trip. */
    private static final int MAX_TABLES = 50;

    /** An index can end in many dead entries, which the server has to step over. */
    private static final String TIME_LIMIT = "SET LOCAL statement_timeout = '5s'; ";

    private KeyBoundsReader() {}

    /** The bounds only scale the page's chart, so a failure to read them ends the reading and changes nothing else. */
    static Result addTo(Result result, List<TablePlan> plans, RunContext context) {
        SessionPool sessionPool = context.sessionPool();
        List<TableResult> differing = result.tables().stream()
                .filter(table -> table.counts().confirmed() > 1 && table.error() == null)
                .sorted(Comparator.comparingLong(table -> -table.counts().confirmed()))
                .limit(MAX_TABLES)
                .toList();
        if (differing.isEmpty()
                || !context.settings().writesPage()
                || context.settings().use() == DifferenceUse.REPAIR_ONLY) {
            return result;
        }
        Map<String, List<TablePlan>> plansByName = plans.stream().collect(Collectors.groupingBy(TablePlan::name));
        Map<String, TableResult> bounded = new HashMap<>();
        try {
            for (TableResult table : differing) {
                List<TablePlan> parts = plansByName.getOrDefault(table.table(), List.of());
                if (parts.size() == 1 && hasIndex(parts.get(0))) {
                    List<@Nullable String> key = firstConfirmedKey(table);
                    List<KeyBounds> bounds = sessionPool.with(sessions -> read(sessions.side1(), parts.get(0), key));
                    bounded.put(table.table(), table.withKeyBounds(bounds));
                }
            }
        } catch (PgcmpException e) {
            sessionPool.checkRunning();
        }
        return result.withTables(result.tables().stream()
                .map(table -> bounded.getOrDefault(table.table(), table))
                .toList());
    }

    private static List<@Nullable String> firstConfirmedKey(TableResult table) {
        return StreamSupport.stream(table.differences().spliterator(), false)
                .filter(Difference::settled)
                .findFirst()
                .orElseThrow()
                .key();
    }

    private static boolean hasIndex(TablePlan plan) {
        return !plan.escapesBytes()
                && plan.key().stream().noneMatch(ColumnPlan::converted)
                && plan.tables().side1().uniqueKeys().stream()
                        .anyMatch(index -> index.ordinary()
                                && index.searchable()
                                && index.columns().equals(plan.layout().key()));
    }

    /**
     * The plan's filters are left out: with them, the first row could lie at the other end of the index. BETWEEN stands
     * for =, after which the planner would drop the column from the order and might walk through another index.
     */
    private static List<KeyBounds> read(Session side1, TablePlan plan, List<@Nullable String> key) {
        StringJoiner queries = new StringJoiner("; ", TIME_LIMIT, "; COMMIT");
        List<String> order = new ArrayList<>();
        String sameStart = "";
        for (int i = 0; i < key.size(); i++) {
            String column = plan.alias() + "." + Sql.name(plan.key().get(i).name());
            order.add(column);
            String end = "(SELECT format('%s', " + column + ")" + plan.from(Side.ONE)
                    + Sql.where(sameStart, column + " IS NOT NULL") + " ORDER BY ";
            queries.add("SELECT * FROM " + end + String.join(", ", order) + " LIMIT 1) low(lowest), " + end
                    + String.join(" DESC, ", order) + " DESC LIMIT 1) high(highest)");
            String value = key.get(i);
            // Another type's operators are not on the search path.
            if (value == null || !plan.key().get(i).type(Side.ONE).isBuiltIn()) {
                break;
            }
            sameStart = Sql.and(sameStart, column + " BETWEEN " + Sql.literal(value) + " AND " + Sql.literal(value));
        }
        List<KeyBounds> bounds = new ArrayList<>();
        for (List<ResultRow> rows : side1.begin(plan.settings().withLockTimeout(Snapshots.NO_WAIT), "" + queries)) {
            if (rows.isEmpty()) {
                break;
            }
            bounds.add(new KeyBounds(rows.get(0).text("lowest"), rows.get(0).text("highest")));
        }
        return bounds;
    }
}

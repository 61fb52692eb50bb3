package io.pgcmp.internal.scan.digest;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.plan.RowHashes;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.scan.IndexCheck;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Digests many small tables at once, each as a single bucket, so that round trips do not add up with their number.
 * Those that do not match are left to be compared one by one.
 */
public final class SmallTableDigest {
    /** Each table, partition and index takes one, and the application needs the lock table too. */
    private static final int MAX_LOCKS = 250;

    /** With fewer rows, planning a query takes longer than running it. */
    private static final int FEW_ROWS = 1000;

    private SmallTableDigest() {}

    /** The query for one table of a batch. */
    public static String sql(TablePlan plan, Side side, RowHashes hashes) {
        String hash = plan.size().rows() < FEW_ROWS ? hashes.briefRow(plan, side) : hashes.row(plan, side);
        return plan.select(side, "count(*) AS rows, coalesce(sum(" + hash + "), 0) AS hash");
    }

    /**
     * Takes two round trips, or more if the tables need too many locks for one transaction.
     *
     * @param plans with the same settings
     * @return for each table its count of rows if it matches, or -1
     */
    public static long[] run(SessionPair sessions, List<TablePlan> plans) {
        if (plans.size() > 1 && plans.stream().mapToInt(SmallTableDigest::locks).sum() > MAX_LOCKS) {
            int half = plans.size() / 2;
            return Stream.of(plans.subList(0, half), plans.subList(half, plans.size()))
                    .flatMapToLong(some -> LongStream.of(run(sessions, some)))
                    .toArray();
        }
        RowHashes hashes = RowHashes.fresh(plans.get(0));
        Pair<List<List<ResultRow>>> sums = sessions.both(session -> {
            Side side = session.side();
            List<Table> tables =
                    plans.stream().map(plan -> plan.tables().get(side)).toList();
            StringBuilder sql = new StringBuilder();
            for (TablePlan plan : plans) {
                sql.append(sql(plan, side, hashes)).append("; ");
            }
            // A script is parsed whole before it runs, so the settings that govern a filter's syntax go first.
            session.begin(plans.get(0).settings().withLockTimeout(Snapshots.NO_WAIT), IndexCheck.NO_INDEX_ONLY_SCANS);
            List<List<ResultRow>> results = session.commitAfter(sql + Snapshots.guard(tables));
            Snapshots.check(session, tables, results.get(plans.size()));
            return results;
        });
        long[] counts = new long[plans.size()];
        for (int i = 0; i < counts.length; i++) {
            ResultRow one = sums.side1().get(i).get(0);
            ResultRow two = sums.side2().get(i).get(0);
            boolean same =
                    one.number("rows") == two.number("rows") && one.text("hash").equals(two.text("hash"));
            counts[i] = same ? one.number("rows") : -1;
        }
        return counts;
    }

    /** How many locks a read of the table takes. */
    public static int locks(TablePlan plan) {
        Pair<Integer> each = plan.tables()
                .map(table -> table.relation().locks() * (1 + table.size().partitions()));
        return Math.max(each.side1(), each.side2());
    }
}

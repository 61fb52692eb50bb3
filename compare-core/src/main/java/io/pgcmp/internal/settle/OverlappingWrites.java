package io.pgcmp.internal.settle;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the writes that fell between a scan's two snapshots, and so may have made up for a difference. */
public final class OverlappingWrites {
    /** Deleted or updated by a transaction that the snapshot does not show, and that began before side 2's snapshot. */
    private static final String ENDED_SINCE =
            "age(xmax) BETWEEN 0 AND (SELECT age((txid_snapshot_xmin(txid_current_snapshot()) & 4294967295)::text::xid))";

    private OverlappingWrites() {}

    /**
     * Without a unique key, a copy that came or went between the snapshots hides one that is lost or surplus, and may
     * leave no later version to follow. So its key becomes a candidate. Call in the scan's snapshots.
     */
    public static void addCandidates(
            RunContext context,
            SessionPair sessions,
            ScanSnapshot scan,
            Pair<String> start,
            DifferenceSpool candidates) {
        Slice slice = scan.slice();
        TablePlan plan = slice.plan();
        if (plan.unique() || !scan.overlapped() || !plan.tables().both(Table::physical)) {
            return;
        }
        context.throttle().admit(plan.size().heapBytes());
        KeyReader reader = new KeyReader(plan);
        try (TempFile tempFile = new TempFile()) {
            DifferenceSpool touched = new DifferenceSpool(tempFile);
            sessions.each(session -> {
                Side side = session.side();
                String written = side == Side.ONE ? ENDED_SINCE : ScanSnapshot.writtenSince(start.side2());
                String query = plan.select(side, String.join(", ", plan.fields(side)), written, slice.condition(side));
                session.forEachRow(query, row -> touched.add(reader.rows().onlyOn(side, row)));
            });
            reader.inScannedBatches(touched, row -> KeyReader.SizedKey.of(row).bytes(), batch -> {
                Map<List<@Nullable String>, Difference> byKey = new HashMap<>();
                batch.forEach(row -> byKey.put(row.key(), row));
                candidates.forEach(candidate -> byKey.remove(candidate.key()));
                byKey.values().forEach(candidates::add);
            });
        }
    }

    /** For each of some small tables, a value that changes with every write to it on either side. */
    public static List<String> stamps(SessionPair sessions, List<TablePlan> plans) {
        if (plans.isEmpty()) {
            return List.of();
        }
        SessionSettings settings = plans.get(0).settings().withLockTimeout(Snapshots.NO_WAIT);
        Pair<List<List<ResultRow>>> results = sessions.both(session -> session.begin(
                settings,
                plans.stream().map(plan -> stamp(plan, session.side())).collect(joining()) + "COMMIT"));
        return IntStream.range(0, plans.size())
                .mapToObj(i -> results.map(side -> side.get(i).get(0).text("stamp")))
                .map(stamps -> stamps.side1() + stamps.side2())
                .toList();
    }

    private static String stamp(TablePlan plan, Side side) {
        // Without row versions, any commit may have been a write to it.
        String versions = plan.tables().get(side).physical() ? "sum(xmin::text::int8)" : "txid_current_snapshot()";
        return "SELECT ROW(count(*), " + versions + ")::text AS stamp" + plan.from(side) + "; ";
    }
}

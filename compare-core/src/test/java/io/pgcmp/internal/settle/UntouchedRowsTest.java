package io.pgcmp.internal.settle;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.RunSettings;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.scan.SliceScanner;
import io.pgcmp.internal.settle.ScanSnapshot.Order;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Request;
import io.pgcmp.testdata.Sides;
import java.util.BitSet;
import java.util.HashSet;
import org.junit.jupiter.api.Test;

/** The test states the order of the snapshots itself, since whether side 2 catches up in time depends on the machine. */
class UntouchedRowsTest {
    @Test
    void onlyRowsThatSide1HasLeftAloneSinceTheScanSkipSettling() {
        try (Sides sides = Sides.create();
                TempFile tempFile = new TempFile()) {
            sides.both("CREATE TABLE t (id int PRIMARY KEY, v text)");
            sides.side1().execute("INSERT INTO t SELECT generate_series(1, 5), 'right'");
            sides.side2().execute("INSERT INTO t VALUES (1, 'wrong'), (3, 'wrong'), (6, 'extra')");
            Request request = Comparing.request(sides, "--table", "t");
            DifferenceSpool confirmed = ComparisonRun.open(
                    request,
                    RunSettings.forRepair(request, true),
                    Listener.NONE,
                    tempFile,
                    run -> run.retry().with("the table", sessions -> scanAndSettle(sides, run, sessions)));
            assertThat(confirmed)
                    .extracting((Difference row) -> row.kind() + " " + row.key())
                    .containsExactlyInAnyOrder("changed [1]", "missing [2]");
        }
    }

    /** The table is emptied before settling, which therefore clears every row that it reads. */
    private static DifferenceSpool scanAndSettle(Sides sides, ComparisonRun run, SessionPair sessions) {
        RunContext context = run.context();
        TablePlan plan = run.comparisonPlan().plans().get(0);
        Slice slice = Slice.whole(plan);
        Pair<String> start = ScanSnapshot.now(sessions, plan);
        sessions.each(session -> Snapshots.begin(session, plan));
        ScanSnapshot ordered = ScanSnapshot.read(sessions, slice, Order.SIDE_1_FIRST, start);
        ScanSnapshot unordered = ScanSnapshot.read(sessions, slice, Order.UNKNOWN, start);
        DifferenceSpool found =
                new SliceScanner(context, slice).run(sessions, 1).differences();

        sides.side1().execute("UPDATE t SET v = 'new' WHERE id = 3; UPDATE t SET id = 7 WHERE id = 4");
        sides.side1().execute("DELETE FROM t WHERE id = 5");
        BitSet untouched = UntouchedRows.find(context, sessions.side1(), ordered, found);
        assertThat(UntouchedRows.find(context, sessions.side1(), unordered, found)
                        .cardinality())
                .isZero();
        sessions.each(Session::commit);

        sides.both("DELETE FROM t");
        return new Settler(context, plan, SessionSource.of(sessions, context.sessionPool()))
                .settle(found, untouched, ordered, false, new HashSet<>())
                .differences();
    }
}

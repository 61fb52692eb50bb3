package io.pgcmp.internal.scan.blocks;

import static java.util.Objects.requireNonNullElse;

import io.pgcmp.internal.plan.KeyRange;
import io.pgcmp.internal.plan.KeyRangeCutter;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.RowLayout;
import io.pgcmp.internal.scan.SliceScan;
import io.pgcmp.internal.sql.CopyStream;
import io.pgcmp.internal.sql.CopyText;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;

/**
 * The blocks method for a key that both sides order alike. Side 1 streams a range in key order, and is cut into blocks
 * as it arrives; side 2's rows for each block's keys are then streamed past it.
 */
public final class KeyOrderBlocks {
    private static final int RANGES_PER_WORKER = 4;

    private final SliceScan scan;
    private final TablePlan plan;
    private final RowLayout rows;
    private final Queue<Block> spareBlocks = new ConcurrentLinkedQueue<>();
    private final Pair<LongAdder> counts = Pair.of(side -> new LongAdder());

    private volatile boolean usedHeapScan;

    public KeyOrderBlocks(SliceScan scan) {
        this.scan = scan;
        plan = scan.plan();
        rows = new RowLayout(plan);
    }

    public static String sql(Slice slice, Side side, KeyRange range) {
        TablePlan plan = slice.plan();
        String fields = String.join(", ", plan.fields(side));
        String rows = plan.select(side, fields, slice.condition(side), range.indexCondition(plan, side));
        return side == Side.ONE
                ? rows + " ORDER BY " + KeyRange.columns(plan, plan.key().size())
                : rows;
    }

    /** Whether every row came through an index. */
    public boolean wentByIndex() {
        return !usedHeapScan;
    }

    public Counts compare() {
        int workers = scan.parallelScan().maxWorkers();
        int pieces =
                workers == 1 ? 1 : workers * RANGES_PER_WORKER * scan.slice().pieces();
        List<KeyRange> ranges = KeyRangeCutter.of(scan.leader().side1(), plan, pieces);
        scan.parallelScan().forEachPart(ranges, this::compare);
        return Counts.ofRows(counts.side1().sum(), counts.side2().sum());
    }

    private void compare(SessionPair sessions, KeyRange range) {
        long stepBytes = scan.throttle().hasLimit() ? scan.throttle().stepBytes() : Long.MAX_VALUE;
        long maxBytes = Math.min(plan.limits().maxBytes(), stepBytes);
        int maxRows = plan.limits().maxRows();
        boolean byIndex = scan.slice().rows() > maxRows || scan.slice().bytes() > maxBytes;
        if (byIndex) {
            // Else every block could cost a read of the whole heap, and every range a sort on disk.
            sessions.each(session -> session.script("SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off"));
        }
        Block block = requireNonNullElse(spareBlocks.poll(), new Block(rows.keyFields(), rows.shownFields()));
        CopyStream side1 = sessions.side1().copy(sql(scan.slice(), Side.ONE, range), false);
        List<String> after = range.after();
        byte[] line = side1.next();
        do {
            block.clear();
            while (line != null
                    && block.rows() < maxRows
                    && (block.rows() == 0 || block.bytes() + line.length <= maxBytes)) {
                block.add(line);
                line = side1.next();
            }
            List<String> upTo = line == null ? range.upTo() : lastKey(block);
            scan.passed(block.rows());
            KeyRange keys = new KeyRange(after, upTo);
            if (!byIndex || keys.equals(KeyRange.ALL)) {
                usedHeapScan = true;
            }
            match(block, sessions.side2().copy(sql(scan.slice(), Side.TWO, keys), false));
            after = upTo;
        } while (line != null);
        spareBlocks.add(block);
    }

    private List<String> lastKey(Block block) {
        return block.lastKey().stream().map(Objects::requireNonNull).toList();
    }

    private void match(Block block, CopyStream side2) {
        block.index();
        long count = 0;
        for (byte[] line = side2.next(); line != null; line = side2.next()) {
            count++;
            int row = block.match(line);
            if (row < 0 || !block.isEqual(row, line)) {
                scan.found().accept(rows.difference(row < 0 ? null : block.take(row), CopyText.fields(line)));
            }
        }
        for (int row = block.nextUnmatched(0); row < block.rows(); row = block.nextUnmatched(row + 1)) {
            scan.found().accept(rows.difference(block.take(row), null));
        }
        counts.side1().add(block.rows());
        counts.side2().add(count);
    }
}

package io.pgcmp.internal.scan.blocks;

import io.pgcmp.internal.plan.RowHashes;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.MemoryBudget;
import io.pgcmp.internal.recheck.RowLayout;
import io.pgcmp.internal.recheck.RowsOfKey;
import io.pgcmp.internal.recheck.SpilledRows;
import io.pgcmp.internal.scan.SliceScan;
import io.pgcmp.internal.sql.CopyStream;
import io.pgcmp.internal.sql.CopyText;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The blocks method for any table, and the digest's last step. Both servers sort the rows by a hash of the key, which
 * no collation affects, and the two streams are walked side by side. A block is the rows that share a hash.
 */
public final class HashOrderBlocks {
    private static final long END = Long.MAX_VALUE;
    private static final byte[] NO_LINE = {};
    private static final int ROWS_PER_PROGRESS_STEP = 1 << 12;

    /** One side's stream, with its next line. */
    private static final class SortedStream {
        private final CopyStream copy;
        private byte[] line = NO_LINE;
        private long hash;
        private int start;
        private long count;

        SortedStream(CopyStream copy) {
            this.copy = copy;
            advance();
        }

        void advance() {
            line = NO_LINE; // Else two huge lines would be in memory at once.
            byte[] next = copy.next();
            if (next == null) {
                hash = END;
                return;
            }
            line = next;
            count++;
            hash = 0;
            for (start = 0; line[start++] >= '0'; ) {
                hash = 10 * hash + line[start - 1] - '0';
            }
        }
    }

    private final SliceScan scan;
    private final RowLayout rows;

    /** The rows of the current block that have met no equal, by key. */
    private final Map<TextTuple, RowsOfKey> held = new HashMap<>(2);

    private long heldBytes;

    /** The blocks that outgrew memory. They are judged last, when the streams hold no lines. */
    private final SpilledRows spilled;

    private boolean blockIsSpilled;

    public HashOrderBlocks(SliceScan scan) {
        this.scan = scan;
        rows = new RowLayout(scan.plan());
        spilled = new SpilledRows(rows);
    }

    public static String sql(Slice slice, Side side, RowHashes hashes, String condition) {
        TablePlan plan = slice.plan();
        List<String> fields = new ArrayList<>(plan.fields(side));
        String key = "(" + hashes.of(plan.key(), side) + " & 2147483647)";
        String order = rowBits(plan) == 0
                ? key + "::int4"
                : "(" + key + " << 31) | (" + hashes.row(plan, side) + " & 2147483647)";
        fields.add(0, order);
        return plan.select(side, String.join(", ", fields), slice.condition(side), condition) + " ORDER BY 1";
    }

    /** Where many rows may share a key, they are sorted by their own hash too, so that equal ones meet and are not held. */
    private static int rowBits(TablePlan plan) {
        return plan.unique() || plan.values().isEmpty() ? 0 : 31;
    }

    /** Compares the slice's rows that meet each side's condition, which must hold or fail for a key as a whole. */
    public Counts compare(Pair<String> conditions) {
        try (spilled) {
            Counts counts = merge(conditions);
            spilled.unequal((row1, row2) -> scan.found().accept(rows.difference(row1, row2)));
            return counts;
        }
    }

    private Counts merge(Pair<String> conditions) {
        RowHashes hashes = RowHashes.fresh(scan.plan());
        Pair<SortedStream> streams = scan.leader().both(session -> {
            scan.parallelScan().setParallelQueryAndJit(session, true, false);
            return new SortedStream(
                    session.copy(sql(scan.slice(), session.side(), hashes, conditions.get(session.side())), false));
        });
        SortedStream one = streams.side1();
        SortedStream two = streams.side2();
        int rowBits = rowBits(scan.plan());
        long block = 0;
        long reported = 0;
        while (one.hash != END || two.hash != END) {
            long next = Math.min(one.hash, two.hash);
            if (next >> rowBits != block) {
                finishBlock();
                block = next >> rowBits;
            }
            if (one.hash == two.hash
                    && Arrays.equals(one.line, 0, comparedEnd(one.line), two.line, 0, comparedEnd(two.line))) {
                one.advance();
                two.advance();
            } else {
                hold(streams, next);
            }
            if (one.count - reported >= ROWS_PER_PROGRESS_STEP) {
                scan.passed(one.count - reported);
                reported = one.count;
            }
        }
        finishBlock();
        scan.passed(one.count - reported);
        return Counts.ofRows(one.count, two.count);
    }

    private int comparedEnd(byte[] line) {
        return CopyText.endWithoutLast(line, 0, line.length, rows.shownFields());
    }

    private void hold(Pair<SortedStream> streams, long hash) {
        for (Side side : Side.values()) {
            for (SortedStream stream = streams.get(side); stream.hash == hash; stream.advance()) {
                hold(side, CopyText.fields(stream.line, stream.start));
            }
        }
    }

    /** Spills before any one key's {@link RowsOfKey} would. */
    private void hold(Side side, TextTuple row) {
        if (held.computeIfAbsent(rows.key(row), key -> new RowsOfKey(rows)).add(side, row, true)) {
            heldBytes += MemoryBudget.bytes(row);
        }
        if (heldBytes > RowsOfKey.MAX_HELD_BYTES) {
            blockIsSpilled = true;
            release();
        }
    }

    private void finishBlock() {
        release();
        blockIsSpilled = false;
    }

    private void release() {
        if (held.isEmpty()) {
            return;
        }
        for (RowsOfKey rowsOfKey : held.values()) {
            if (blockIsSpilled) {
                rowsOfKey.moveTo(spilled);
            } else {
                rowsOfKey.differences(scan.found());
            }
        }
        held.clear();
        heldBytes = 0;
    }
}

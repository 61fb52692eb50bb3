package io.pgcmp.internal.scan.digest;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.scan.SliceScan;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Side;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * Reads a slice's heap once on each side. One sequential scan is best: it goes through a small ring of buffers and
 * leaves the cache alone. Ranges of pages push the table through the cache, so they are used only where the run must
 * be paced or a server grants no parallel workers.
 */
public final class HeapScan {
    /** For six columns, compiling costs each process about 70 ms for each partition, and saves about 0.1 µs a row. */
    private static final long ROWS_WORTH_COMPILING = 600_000;

    private static final int MAX_COMPILED_COLUMNS = 40;

    private final SliceScan scan;

    public HeapScan(SliceScan scan) {
        this.scan = scan;
    }

    /**
     * Makes one pass over the heap.
     *
     * @param bytes how much the pass reads
     * @param hashesAll whether it hashes most rows
     * @param read given a session and a condition, reads the rows that meet it
     */
    public void run(long bytes, boolean hashesAll, BiConsumer<Session, String> read) {
        int parts = parts(bytes);
        TablePlan plan = scan.plan();
        long rowsEach = scan.slice().rows()
                / Math.max(parts, scan.parallelScan().processes())
                / (1 + plan.size().partitions());
        boolean compile =
                hashesAll && rowsEach > ROWS_WORTH_COMPILING && plan.columns().size() <= MAX_COMPILED_COLUMNS;
        scan.parallelScan().forEachPart(IntStream.range(0, parts).boxed().toList(), (sessions, part) -> {
            scan.throttle().admit(bytes / parts);
            sessions.each(session -> {
                scan.parallelScan().setParallelQueryAndJit(session, parts == 1, compile);
                read.accept(session, pages(session.side(), part, parts));
            });
            scan.progress().advance(1.0 / parts);
        });
    }

    int parts(long bytes) {
        TablePlan plan = scan.plan();
        boolean wanted = scan.throttle().hasLimit()
                || (scan.parallelScan().maxWorkers() > 1 && !plan.servers().both(ServerFacts::grantsWorkers));
        // Before 14 a range of pages is a filter on a whole scan.
        boolean possible =
                plan.tables().both(Table::physical) && plan.servers().both(server -> server.majorVersion() >= 14);
        long steps = Math.min(plan.size().pages(), 1 + bytes / scan.throttle().stepBytes());
        return wanted && possible ? (int) Math.max(1, steps) : 1;
    }

    /** The first and last ranges are open, since the table may have grown. */
    private String pages(Side side, int part, int parts) {
        long pages = scan.plan().tables().get(side).size().pages();
        return Sql.and(
                part == 0 ? "" : "ctid >= '(" + pages * part / parts + ",0)'",
                part == parts - 1 ? "" : "ctid < '(" + pages * (part + 1) / parts + ",0)'");
    }
}

package io.pgcmp.internal.recheck;

import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.text.TextTuple;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;

/**
 * The memory that the rows of one batch of keys may take. Their size is only an estimate until they are read, so those
 * beyond it are dropped, and the batch is read again in pieces.
 */
public final class MemoryBudget {
    /** Roughly what Java spends on a row besides its text. */
    public static final int ROW_OVERHEAD_BYTES = 300;

    private final long maxBytes;
    private final AtomicLong spent = new AtomicLong();

    private MemoryBudget(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** The work must leave a batch undone if its budget {@link #isExceeded}. A single item has no limit. */
    public static <T> void run(List<T> batch, long maxBytes, BiConsumer<List<T>, MemoryBudget> work) {
        MemoryBudget budget = new MemoryBudget(batch.size() == 1 ? Long.MAX_VALUE : maxBytes);
        work.accept(batch, budget);
        if (budget.isExceeded()) {
            int size = (int) Math.max(1, batch.size() / (2 * budget.spent.get() / maxBytes));
            Spool.inBatches(batch, size, Long.MAX_VALUE, item -> 0, piece -> run(piece, maxBytes, work));
        }
    }

    /** Passes on the rows that fit. {@code keeper} is told whether one is selected, and says whether it holds on to it. */
    public KeyReader.RowHandler guard(BiPredicate<TextTuple, Boolean> keeper) {
        return (row, selected) -> {
            if (isExceeded() || keeper.test(row, selected)) {
                spent.addAndGet(bytes(row));
            }
        };
    }

    public static long bytes(TextTuple row) {
        return (long) ROW_OVERHEAD_BYTES + row.bytes().length;
    }

    public boolean isExceeded() {
        return spent.get() > maxBytes;
    }
}

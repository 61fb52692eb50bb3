package io.pgcmp.compare;

import io.pgcmp.model.Texts;
import io.pgcmp.spool.Spool;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;

/**
 * The memory that the rows of one batch of keys may take. Their size is only an estimate until they are read, so those
 * beyond it are dropped, and the batch is read again in pieces.
 */
public final class Allowance {
    /** Roughly what Java spends on a row besides its text. */
    public static final int ROW_OVERHEAD_BYTES = 300;

    private final long most;
    private final AtomicLong spent = new AtomicLong();

    private Allowance(long most) {
        this.most = most;
    }

    /** The work must leave a batch undone if its allowance {@link #isExceeded}. A single item has no limit. */
    public static <T> void run(List<T> batch, long mostBytes, BiConsumer<List<T>, Allowance> work) {
        Allowance allowance = new Allowance(batch.size() == 1 ? Long.MAX_VALUE : mostBytes);
        work.accept(batch, allowance);
        if (allowance.isExceeded()) {
            int size = (int) Math.max(1, batch.size() / (2 * allowance.spent.get() / mostBytes));
            Spool.inBatches(batch, size, Long.MAX_VALUE, item -> 0, piece -> run(piece, mostBytes, work));
        }
    }

    /** Passes on the rows that fit. {@code keeper} is told whether one is selected, and says whether it holds on to it. */
    public Lookup.Found guard(BiPredicate<Texts, Boolean> keeper) {
        return (row, selected) -> {
            if (isExceeded() || keeper.test(row, selected)) {
                spent.addAndGet(bytes(row));
            }
        };
    }

    static long bytes(Texts row) {
        return (long) ROW_OVERHEAD_BYTES + row.bytes().length;
    }

    public boolean isExceeded() {
        return spent.get() > most;
    }
}

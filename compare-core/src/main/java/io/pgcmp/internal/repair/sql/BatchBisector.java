package io.pgcmp.internal.repair.sql;

import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.model.PgcmpException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Finds the rows that side 2 refuses by trying each half of a batch that failed, so that the others get through. */
public final class BatchBisector {
    /** Past so many refusals, one fault most likely affects every row, and a batch that fails is given up whole. */
    private static final int MAX_REFUSALS = 1000;

    /** A lock costs a wait each time that it is met. */
    private static final int REFUSALS_PER_LOCK = 50;

    /** A failure that some of the rows caused. Their transaction is still open. */
    public static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final PgcmpException failure;

        public Refusal(String reason) {
            this(new PgcmpException(reason));
        }

        private Refusal(PgcmpException failure) {
            super(failure);
            this.failure = failure;
        }

        /** The same, with a remark after the server's words. */
        public Refusal remarking(String remark) {
            String suffix = " (" + remark + ")";
            return new Refusal(new PgcmpException(failure.getMessage() + suffix, failure)
                    .sqlState(failure.sqlState())
                    .side(failure.side())
                    .serverMessage(failure.serverMessage() == null ? null : failure.serverMessage() + suffix));
        }
    }

    private final AtomicInteger refusals = new AtomicInteger();

    /** Runs SQL that holds rows' values: a bad value, a constraint, a trigger's error or a row lock is a refusal. */
    public static <T> T refusable(Supplier<T> sql) {
        try {
            return sql.get();
        } catch (PgcmpException e) {
            throw e.sqlState().matches("(22|23|P0)...|54000") || isLock(e) ? new Refusal(e) : e;
        }
    }

    public static boolean isLock(PgcmpException failure) {
        return failure.sqlState().equals(SqlStates.LOCK_NOT_AVAILABLE)
                || failure.sqlState().equals("40P01");
    }

    /** Whether another row holds a value that must be unique. */
    public static boolean isTaken(PgcmpException failure) {
        return failure.sqlState().matches("23505|23P01");
    }

    /** Each attempt begins and ends a transaction on the session. */
    public <T> void run(
            Session session, List<T> items, Consumer<List<T>> attempt, BiConsumer<T, PgcmpException> refused) {
        try {
            if (!items.isEmpty()) {
                attempt.accept(items);
            }
        } catch (Refusal refusal) {
            session.script("ROLLBACK");
            if (items.size() == 1 || refusals.get() >= MAX_REFUSALS) {
                refusals.addAndGet(isLock(refusal.failure) ? REFUSALS_PER_LOCK : 1);
                Refusal told = items.size() == 1 ? refusal : refusal.remarking("of some row in the same batch");
                items.forEach(item -> refused.accept(item, told.failure));
            } else {
                run(session, items.subList(0, items.size() / 2), attempt, refused);
                run(session, items.subList(items.size() / 2, items.size()), attempt, refused);
            }
        }
    }
}

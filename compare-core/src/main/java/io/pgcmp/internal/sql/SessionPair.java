package io.pgcmp.internal.sql;

import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.function.Consumer;
import java.util.function.Function;

/** A session on each side: what one worker uses. */
public record SessionPair(Session side1, Session side2) {
    public Session get(Side side) {
        return side == Side.ONE ? side1 : side2;
    }

    /** Does the same work on both sides at once. If one side fails, both sessions are aborted. */
    public <T> Pair<T> both(Function<Session, T> work) {
        return WorkerPool.both(side -> work.apply(get(side)), this::abort);
    }

    public void each(Consumer<Session> work) {
        both(session -> {
            work.accept(session);
            return true;
        });
    }

    public void abort(PgcmpException reason) {
        side1.abort(reason);
        side2.abort(reason);
    }
}

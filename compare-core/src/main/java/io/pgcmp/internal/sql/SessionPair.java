package io.pgcmp.internal.sql;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** What one worker uses: a session on each side that its pool connects to. */
public final class SessionPair {
    private final Map<Side, Session> sessions;

    SessionPair(Map<Side, Session> sessions) {
        this.sessions = new EnumMap<>(sessions);
    }

    public Session get(Side side) {
        return requireNonNull(sessions.get(side));
    }

    public Session side1() {
        return get(Side.ONE);
    }

    public Session side2() {
        return get(Side.TWO);
    }

    public List<Session> all() {
        return List.copyOf(sessions.values());
    }

    /** Does the same work on both sides at once. If one side fails, both sessions are aborted. */
    public <T> Pair<T> both(Function<Session, T> work) {
        return WorkerPool.both(side -> work.apply(get(side)), this::abort);
    }

    public void each(Consumer<Session> work) {
        WorkerPool.forEach(all(), work, this::abort);
    }

    public void abort(PgcmpException reason) {
        all().forEach(session -> session.abort(reason));
    }
}

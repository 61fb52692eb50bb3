package io.pgcmp.internal.sql;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.libpq.ConnectionFactory;
import io.pgcmp.internal.text.Log;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All the sessions of one run. They are reused from table to table, and stopped together. Thread-safe. */
public final class SessionPool implements AutoCloseable {

    /** Servers log each failed login, and some lock the role after many. */
    private static final Duration MIN_TIME_AFTER_REFUSAL = Duration.ofSeconds(10);

    private record RefusedLogin(PgcmpException failure, Deadline nextAttempt) {}

    private final Map<Side, ConnectionFactory> connections;
    private final Deque<SessionPair> idle = new ConcurrentLinkedDeque<>();
    private final Deque<SessionPair> reserved = new ConcurrentLinkedDeque<>();
    private final Set<SessionPair> inUse = ConcurrentHashMap.newKeySet();
    private final Set<Thread> loggingIn = new HashSet<>();
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile @Nullable PgcmpException stoppedFor;
    private volatile @Nullable RefusedLogin refusedLogin;
    private volatile Consumer<Session> prepare = session -> {};

    public SessionPool(Pair<ConnectionFactory> connections) {
        this(Map.of(Side.ONE, connections.side1(), Side.TWO, connections.side2()));
    }

    /** Connects only to the sides that are given. */
    public SessionPool(Map<Side, ConnectionFactory> connections) {
        this.connections = new EnumMap<>(connections);
    }

    public ConnectionFactory connections(Side side) {
        return requireNonNull(connections.get(side));
    }

    /** Adds to what is done to a session each time it is lent. */
    public void prepareWith(Consumer<Session> action) {
        prepare = prepare.andThen(action);
    }

    /** Lends a session on each side for some work. After a failure they are aborted, not reused. */
    public <T> T with(Function<SessionPair, T> work) {
        return lend(idle, work);
    }

    /**
     * The same for the monitor. Its sessions are kept for it, since a login token may expire. A worker gets them only
     * if the run could not go on otherwise.
     */
    public <T> T withReserved(Function<SessionPair, T> work) {
        return lend(reserved, work);
    }

    private <T> T lend(Deque<SessionPair> pool, Function<SessionPair, T> work) {
        checkRunning();
        SessionPair sessions = take(pool);
        inUse.add(sessions);
        try {
            checkRunning();
            sessions.all().forEach(prepare);
            T result = work.apply(sessions);
            inUse.remove(sessions);
            if (sessions.all().stream().noneMatch(Session::isAborted)) {
                pool.push(sessions);
            }
            if (stoppedFor != null) {
                closeIdle(); // The run may have been closed in the meantime.
            }
            return result;
        } catch (RuntimeException | Error e) {
            PgcmpException failure = PgcmpException.of(e);
            sessions.abort(failure);
            inUse.remove(sessions);
            if (SqlStates.lostServer(failure)) {
                closeAll(idle); // These have most likely lost the server too. The monitor checks its own.
            }
            throw failure;
        }
    }

    private SessionPair take(Deque<SessionPair> pool) {
        SessionPair reused = pool.poll();
        reused = reused != null ? reused : idle.poll();
        try {
            return reused != null ? reused : open();
        } catch (PgcmpException e) {
            if (!SqlStates.loginRefused(e)) {
                throw e;
            }
            if (!inUse.isEmpty()) {
                // This SQLSTATE makes the caller wait for the sessions that are in use.
                throw new PgcmpException(e.getMessage(), e).sqlState(SqlStates.TOO_MANY_CONNECTIONS);
            }
            SessionPair last = idle.poll();
            last = last != null ? last : reserved.poll();
            if (last == null) {
                throw e;
            }
            return last;
        }
    }

    private SessionPair open() {
        RefusedLogin latest = refusedLogin;
        if (latest != null && !latest.nextAttempt.hasPassed()) {
            throw latest.failure;
        }
        Map<Side, Session> opened = new ConcurrentHashMap<>();
        try {
            WorkerPool.forEach(List.copyOf(connections.keySet()), side -> opened.put(side, logIn(side)), failure -> {});
            return new SessionPair(opened);
        } catch (PgcmpException e) {
            opened.values().forEach(Session::close);
            if (SqlStates.loginRefused(e) && !SqlStates.isTransient(e)) {
                refusedLogin = new RefusedLogin(e, Deadline.after(MIN_TIME_AFTER_REFUSAL));
            }
            throw e;
        }
    }

    /** A login that hangs has no session to abort, so stopping the run interrupts it. */
    private Session logIn(Side side) {
        synchronized (loggingIn) {
            checkRunning();
            loggingIn.add(Thread.currentThread());
        }
        try {
            return new Session(connections(side), side);
        } catch (PgcmpException e) {
            checkRunning();
            Log.debug("%s: login failed (SQLSTATE %s): %s", side, e.sqlState(), e.getMessage());
            throw e;
        } finally {
            synchronized (loggingIn) {
                loggingIn.remove(Thread.currentThread());
            }
        }
    }

    public List<SessionPair> inUse() {
        return List.copyOf(inUse);
    }

    /** Runs the work on another thread, so that interrupting this one cancels every query. */
    public <T> T interruptibly(Supplier<T> work) {
        List<T> result = new ArrayList<>();
        WorkerPool.forEach(List.of(work), task -> result.add(task.get()), this::stop);
        return result.get(0);
    }

    /** Cancels all work; whatever is asked from now on fails with {@code reason}. */
    public void stop(PgcmpException reason) {
        if (stoppedFor == null) {
            stoppedFor = reason;
        }
        stopped.countDown();
        synchronized (loggingIn) {
            loggingIn.forEach(Thread::interrupt);
        }
        List<Session> sessions =
                inUse.stream().flatMap(pair -> pair.all().stream()).toList();
        WorkerPool.forEach(sessions, session -> session.abort(reason), failure -> {});
    }

    public void checkRunning() {
        PgcmpException reason = stoppedFor;
        if (reason != null) {
            throw reason;
        }
    }

    /** Waits, but fails at once if the run is stopped. */
    public void sleep(Duration time) {
        try {
            if (stopped.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
                checkRunning();
            }
        } catch (InterruptedException e) {
            throw WorkerPool.interrupted(e);
        }
    }

    /** Ends only by failing, once the run is stopped. */
    public void repeatEvery(Duration interval, Runnable action) {
        while (true) {
            sleep(interval);
            action.run();
        }
    }

    /** Gives back to the servers the connections that are not in use. */
    public void closeIdle() {
        closeAll(idle);
        closeAll(reserved);
    }

    private static void closeAll(Deque<SessionPair> pool) {
        for (SessionPair sessions = pool.poll(); sessions != null; sessions = pool.poll()) {
            sessions.all().forEach(Session::close);
        }
    }

    @Override
    public void close() {
        stop(new PgcmpException("the run has ended"));
        closeIdle();
    }
}

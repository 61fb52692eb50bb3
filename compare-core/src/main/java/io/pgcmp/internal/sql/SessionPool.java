package io.pgcmp.internal.sql;

import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.libpq.ConnectionFactory;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All the sessions of one run. They are reused from table to table, and stopped together. Thread-safe. */
public final class SessionPool implements AutoCloseable {
    /** A session that is lent out, as the watchdog sees it. */
    public record Lent(SessionPair owner, Session session, long backendPid, long pendingCall) {}

    /** Servers log each failed login, and some lock the role after many. */
    private static final Duration MIN_TIME_AFTER_REFUSAL = Duration.ofSeconds(10);

    private record Refusal(PgcmpException failure, long nanos) {}

    private final Pair<ConnectionFactory> dsns;
    private final Deque<SessionPair> idle = new java.util.concurrent.ConcurrentLinkedDeque<>();
    private final Deque<SessionPair> reserved = new java.util.concurrent.ConcurrentLinkedDeque<>();
    private final Set<SessionPair> lent =
            Collections.synchronizedSet(Collections.newSetFromMap(new java.util.IdentityHashMap<>()));
    private final Set<Thread> loggingIn = new HashSet<>();
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile @Nullable PgcmpException stoppedFor;
    private volatile @Nullable Refusal refusal;
    private volatile Consumer<Session> prepare = session -> {};

    public SessionPool(Pair<ConnectionFactory> dsns) {
        this.dsns = dsns;
    }

    public ConnectionFactory connections(Side side) {
        return dsns.get(side);
    }

    /** Sets what is done to a session each time it is lent. */
    public void prepareWith(Consumer<Session> action) {
        prepare = action;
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
        lent.add(sessions);
        try {
            checkRunning();
            prepare.accept(sessions.side1());
            prepare.accept(sessions.side2());
            T result = work.apply(sessions);
            lent.remove(sessions);
            if (!sessions.side1().isAborted() && !sessions.side2().isAborted()) {
                pool.push(sessions);
            }
            if (stoppedFor != null) {
                closeIdle(); // The run may have been closed in the meantime.
            }
            return result;
        } catch (RuntimeException | Error e) {
            PgcmpException failure = PgcmpException.of(e);
            sessions.abort(failure);
            lent.remove(sessions);
            if (SqlStates.lostServer(failure)) {
                empty(idle); // They have most likely gone the same way. The monitor finds out for itself.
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
            if (!lent.isEmpty()) {
                // The callers take turns with the sessions that there are.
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
        Refusal latest = refusal;
        if (latest != null && System.nanoTime() - latest.nanos < MIN_TIME_AFTER_REFUSAL.toNanos()) {
            throw latest.failure;
        }
        List<Session> opened = new CopyOnWriteArrayList<>();
        try {
            Pair<Session> sessions = WorkerPool.both(
                    side -> {
                        Session session = logIn(side);
                        opened.add(session);
                        return session;
                    },
                    failure -> {});
            return new SessionPair(sessions.side1(), sessions.side2());
        } catch (PgcmpException e) {
            opened.forEach(Session::close);
            if (SqlStates.loginRefused(e) && !SqlStates.isTransient(e)) {
                refusal = new Refusal(e, System.nanoTime());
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
            return new Session(dsns.get(side), side);
        } catch (PgcmpException e) {
            checkRunning();
            throw e;
        } finally {
            synchronized (loggingIn) {
                loggingIn.remove(Thread.currentThread());
            }
        }
    }

    public List<Lent> lent(Side side) {
        return Stream.of(lent.toArray(new SessionPair[0]))
                .map(owner -> new Lent(
                        owner,
                        owner.get(side),
                        owner.get(side).backendPid(),
                        owner.get(side).pendingCall()))
                .toList();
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
        List<Lent> inUse =
                Stream.of(Side.values()).flatMap(side -> lent(side).stream()).toList();
        WorkerPool.forEach(inUse, each -> each.session.abort(reason), failure -> {});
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

    /** Gives back to the servers the connections that are not in use. */
    public void closeIdle() {
        empty(idle);
        empty(reserved);
    }

    private static void empty(Deque<SessionPair> pool) {
        for (SessionPair sessions = pool.poll(); sessions != null; sessions = pool.poll()) {
            sessions.side1().close();
            sessions.side2().close();
        }
    }

    @Override
    public void close() {
        stop(new PgcmpException("the run has ended"));
        closeIdle();
    }
}

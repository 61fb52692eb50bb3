package io.pgcmp.internal.scan;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** The workers on one slice: a leader that exports its snapshots, and others that import them. */
public final class ParallelScan {
    private static final Duration RECHECK = Duration.ofMillis(20);

    private final RunContext context;
    private final TablePlan plan;
    private final SessionPair leader;
    private final int maxWorkers;
    private volatile boolean jitWasOn;

    ParallelScan(RunContext context, TablePlan plan, SessionPair leader, int maxWorkers) {
        this.context = context;
        this.plan = plan;
        this.leader = leader;
        this.maxWorkers = maxWorkers;
    }

    SessionPair leader() {
        return leader;
    }

    public int maxWorkers() {
        return maxWorkers;
    }

    /** How many processes a scan may take on each side. A scan keeps both sides busy, so on one host they share the default. */
    public int processes() {
        boolean shared = plan.runSettings().jobs().isEmpty()
                && plan.servers().map(ServerFacts::host).same();
        return Math.max(1, Math.min(maxWorkers, context.throttle().workers()) / (shared ? 2 : 1));
    }

    /**
     * Sets up a session for its next queries.
     *
     * @param serverWorkers whether to use the server's parallel workers in place of more sessions
     * @param jit whether JIT compilation will pay, where the server has it on
     */
    public void setParallelQueryAndJit(Session session, boolean serverWorkers, boolean jit) {
        int workers = serverWorkers ? processes() - 1 : 0;
        if (maxWorkers > 1 || jit || jitWasOn) {
            jitWasOn |= jit;
            // The planner goes by the heap's size and knows nothing of what hashing or TOAST costs.
            session.script("SET LOCAL max_parallel_workers_per_gather = " + workers
                    + "; SET LOCAL min_parallel_table_scan_size = 0; SET LOCAL parallel_tuple_cost = 0.001"
                    + "; SET LOCAL jit_optimize_above_cost = 0; SET LOCAL jit_inline_above_cost = -1; SET LOCAL jit = "
                    + (jit ? "DEFAULT" : "off"));
        }
    }

    /** Sets up the leader for short queries. */
    public void disableParallelQueryAndJit() {
        leader.each(session -> setParallelQueryAndJit(session, false, false));
    }

    /** Does every part once, on as many workers as the throttle allows from moment to moment. */
    public <P> void forEachPart(List<P> parts, BiConsumer<SessionPair, P> work) {
        int workers = Math.min(maxWorkers, parts.size());
        if (workers <= 1) {
            parts.forEach(part -> work.accept(leader, part));
            return;
        }
        Pair<String> snapshots = leader.both(
                session -> session.one("SELECT pg_export_snapshot() AS id").text("id"));
        Queue<P> queue = new ConcurrentLinkedQueue<>(parts);
        List<SessionPair> atWork = new CopyOnWriteArrayList<>(List.of(leader));
        WorkerPool.forEach(
                IntStream.range(0, workers).boxed().toList(),
                number -> {
                    if (number == 0) {
                        drain(number, leader, queue, work);
                    } else {
                        joinLeader(number, snapshots, queue, atWork, work);
                    }
                },
                failure -> {
                    queue.clear();
                    atWork.forEach(sessions -> sessions.abort(failure));
                });
    }

    /** Imports the leader's snapshots, and takes parts from the queue whenever the throttle allows this worker. */
    private <P> void joinLeader(
            int number,
            Pair<String> snapshots,
            Queue<P> queue,
            List<SessionPair> atWork,
            BiConsumer<SessionPair, P> work) {
        AtomicBoolean joined = new AtomicBoolean();
        try {
            while (!queue.isEmpty()) {
                if (number >= context.throttle().workers()) {
                    context.sessionPool().sleep(RECHECK);
                    continue;
                }
                context.sessionPool().with(sessions -> {
                    sessions.each(session -> Snapshots.join(session, plan, snapshots.get(session.side())));
                    joined.set(true);
                    atWork.add(sessions);
                    drain(number, sessions, queue, work);
                    atWork.remove(sessions);
                    joined.set(false);
                    sessions.each(Session::commit);
                    return true;
                });
            }
        } catch (PgcmpException e) {
            // A worker that got no connection or no lock has not begun any part, so the others can do them all.
            if (joined.get()) {
                throw e;
            }
        }
    }

    private <P> void drain(int number, SessionPair sessions, Queue<P> queue, BiConsumer<SessionPair, P> work) {
        while (number < context.throttle().workers()) {
            P part = queue.poll();
            if (part == null) {
                break;
            }
            work.accept(sessions, part);
        }
    }
}

package io.pgcmp.internal.run;

import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.settle.SessionSource;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionPool;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * The share of {@code --jobs} that one slice holds. A slice that waits for side 2 holds neither a slot nor sessions, so
 * the waits of many tables overlap, and they need no more connections than there are slots.
 */
public final class SliceWorker {
    /** A slice keeps its slot through a shorter wait, so that another slice's long scan does not hold up its result. */
    private static final Duration MIN_WAIT_WITHOUT_SLOT = Duration.ofMillis(50);

    private final WorkerPool.Worker worker;
    private final SessionPool sessionPool;
    private final AtomicInteger waitingSlices;

    public SliceWorker(WorkerPool.Worker worker, SessionPool sessionPool, AtomicInteger waitingSlices) {
        this.worker = worker;
        this.sessionPool = sessionPool;
        this.waitingSlices = waitingSlices;
    }

    int slots() {
        return worker.slots();
    }

    /** Lends sessions to the steps of settling, and runs {@code connected} each time that it has got some. */
    public SessionSource sessionSource(Runnable connected) {
        return new SessionSource() {
            @Override
            public <T> T with(Function<SessionPair, T> step) {
                return sessionPool.with(sessions -> {
                    connected.run();
                    return step.apply(sessions);
                });
            }

            @Override
            public Duration sleep(Duration time) {
                return SliceWorker.this.sleep(time);
            }

            @Override
            public int waitingSlices() {
                return waitingSlices.get();
            }
        };
    }

    /** Call without sessions. Returns how much longer than {@code time} it took to get a slot again. */
    private Duration sleep(Duration time) {
        if (time.compareTo(MIN_WAIT_WITHOUT_SLOT) < 0) {
            sessionPool.sleep(time);
            return Duration.ZERO;
        }
        waitingSlices.incrementAndGet();
        Duration queued = worker.releaseDuring(() -> sessionPool.sleep(time));
        waitingSlices.decrementAndGet();
        return queued;
    }
}

package io.pgcmp.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.model.PgcmpException;
import io.pgcmp.testdata.Await;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class WorkerPoolTest {
    @Test
    void waitingTasksLeaveTheirSlotsToOthers() {
        AtomicInteger waiting = new AtomicInteger();
        AtomicInteger working = new AtomicInteger();
        List<Integer> seen = new CopyOnWriteArrayList<>();
        WorkerPool.run(() -> 2, failure -> {}, pool -> {
            for (int i = 0; i < 50; i++) {
                pool.submit(1, 2, worker -> {
                    worker.releaseDuring(() -> {
                        waiting.incrementAndGet();
                        Await.until("all wait", () -> waiting.get() == 50);
                    });
                    seen.add(working.incrementAndGet());
                    working.decrementAndGet();
                });
            }
        });
        assertThat(seen).hasSize(50).allMatch(count -> count <= 2);
    }

    @Test
    void theFirstFailureStopsTheOthersAndIsThrownOnceTheyHaveEnded() {
        PgcmpException first = new PgcmpException("first");
        AtomicBoolean stopped = new AtomicBoolean();
        List<String> ran = new CopyOnWriteArrayList<>();
        assertThatThrownBy(() -> WorkerPool.run(() -> 2, failure -> stopped.set(true), pool -> {
                    pool.submit(() -> {
                        Await.until("it is stopped", stopped::get);
                        ran.add("running");
                        throw new PgcmpException("second");
                    });
                    pool.submit(() -> {
                        throw first;
                    });
                    pool.submit(() -> ran.add("queued"));
                }))
                .isSameAs(first);
        assertThat(ran).containsExactly("running");
    }
}

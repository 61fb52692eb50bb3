package io.pgcmp.internal.run.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.catalog.ServerLoad;
import io.pgcmp.model.Pair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;

class WorkerCountControllerTest {
    private static final long LOOK_NANOS = 250_000_000;

    private final Random random = new Random(1);
    private final WorkerCountController controller =
            new WorkerCountController(1, 8, 8, Pair.of(side -> ServerLoad.IDLE));
    private long now;
    private long lag = 100 << 20;

    @Test
    void halvesUnderLoadAndClimbsBackOneByOne() {
        assertThat(steps(() -> 20, () -> 0, 100)).containsExactly(4, 2, 1);
        assertThat(controller.reason().orElseThrow()).contains("side 1", "disk");
        assertThat(steps(() -> 0, () -> 0, 100)).containsExactly(2, 3, 4, 5, 6, 7, 8);
        assertThat(controller.reason()).isEmpty();
    }

    @Test
    void startsSmallOnlyWhereAServerIsPressed() {
        WorkerCountController starved =
                new WorkerCountController(1, 8, 8, new Pair<>(ServerLoad.IDLE, new ServerLoad(60, 0)));
        assertThat(starved.workers()).isEqualTo(1);
        assertThat(starved.reason()).contains("side 2 is short of CPU for its other work");
        assertThat(new WorkerCountController(1, 8, 8, Pair.of(side -> new ServerLoad(10, 3))).workers())
                .isEqualTo(8);
    }

    @Test
    void aLoadThatHoversAtAThresholdMovesItOneWayOnly() {
        assertThat(steps(() -> 6 + random.nextInt(5), () -> 0, 100)).containsExactly(4, 2, 1);
        assertThat(steps(() -> 2 + random.nextInt(5), () -> 0, 100)).containsExactly(2, 3, 4, 5, 6, 7, 8);
    }

    @Test
    void aGrowingLagSlowsItDown() {
        assertThat(steps(() -> 0, () -> lag += 1 << 20, 100)).containsExactly(4, 2, 1);
    }

    @Test
    void aLargeLagThatWaversDoesNotMakeItSwing() {
        assertThat(steps(() -> 0, () -> lag + random.nextInt(1 << 20), 100)).containsExactly(4, 2, 1);
    }

    @Test
    void aFullServerSlowsItDownUntilThereIsRoomAgain() {
        assertThat(steps(() -> 0, () -> 0, 0)).containsExactly(4, 2, 1);
        assertThat(steps(() -> 0, () -> 0, 2)).isEmpty();
    }

    /** The numbers of workers that two minutes bring. */
    private List<Integer> steps(IntSupplier waiting, LongSupplier lagBytes, int freeConnections) {
        List<Integer> steps = new ArrayList<>();
        int lastStep = -8;
        for (int look = 0; look < 480; look++) {
            int before = controller.workers();
            now += LOOK_NANOS;
            controller.observe(new Pair<>(new ServerLoad(0, waiting.getAsInt()), ServerLoad.IDLE));
            controller.decide(lagBytes.getAsLong(), freeConnections, Duration.ofNanos(now));
            if (controller.workers() != before) {
                assertThat(look - lastStep).as("looks between two steps").isGreaterThanOrEqualTo(8);
                lastStep = look;
                steps.add(controller.workers());
            }
        }
        return steps;
    }
}

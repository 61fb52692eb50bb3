package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Proxy;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A repair or an undo is killed at a random byte of its traffic. {@code -Dkill.runs=50} tries more. */
class KilledRepairTest {
    private static final String ROWS = "SELECT t::text FROM t ORDER BY id";

    @TempDir
    Path directory;

    @Test
    void whatWasWrittenCanBeFinishedOrUndone() {
        Random random = new Random(Long.getLong("kill.seed", 1));
        try (Sides sides = Sides.create();
                Proxy proxy = Proxy.start(sides.side2().server())) {
            sides.both("CREATE TABLE t AS SELECT i AS id, i AS u, md5(i::text) AS v FROM generate_series(1, 1000) i");
            sides.side2().execute("""
                    UPDATE t SET v = 'x' WHERE id % 5 = 0; UPDATE t SET u = 1002 - u WHERE id % 5 = 1;
                    UPDATE t SET id = -id WHERE id % 5 = 2""");
            sides.both("ALTER TABLE t ADD PRIMARY KEY (id), ADD UNIQUE (u)");
            List<List<String>> before = sides.side2().rows(ROWS);
            String dsn2 = "--dsn2=" + proxy.dsn(sides.side2());
            Function<String, List<String>> repair = name -> List.of(
                    "repair",
                    "--dsn1=" + sides.side1().dsn(),
                    dsn2,
                    "--table=t",
                    "--rows=40",
                    "--delete",
                    "--apply",
                    "--journal=" + directory.resolve(name));
            Function<String, List<String>> undo = name ->
                    List.of("undo", dsn2, "--apply", directory.resolve(name).toString());
            succeed(repair.apply("whole"));
            long repairBytes = proxy.bytes();
            succeed(undo.apply("whole"));
            long undoBytes = proxy.bytes() - repairBytes;

            int halfDone = 0;
            for (int round = 0; round < Integer.getInteger("kill.runs", 3); round++) {
                String killed = "killed" + round;
                kill(proxy, (long) (random.nextDouble(0.25, 1) * repairBytes), repair.apply(killed));
                List<List<String>> left = sides.side2().rows(ROWS);
                halfDone += left.equals(before) || left.equals(sides.side1().rows(ROWS)) ? 0 : 1;
                if (random.nextBoolean()) {
                    succeed(repair.apply("again" + round));
                    assertThat(sides.side2().rows(ROWS)).isEqualTo(sides.side1().rows(ROWS));
                    succeed(undo.apply("again" + round));
                }
                kill(proxy, (long) (random.nextDouble(0.5) * undoBytes), undo.apply(killed));
                succeed(undo.apply(killed));
                assertThat(sides.side2().rows(ROWS)).as("round %d", round).isEqualTo(before);
            }
            assertThat(halfDone).isPositive();
        }
    }

    private void kill(Proxy proxy, long afterBytes, List<String> command) {
        long point = proxy.bytes() + afterBytes;
        Launched doomed = Launched.process(directory, ":", command);
        Await.until("the point to kill at", () -> proxy.bytes() >= point || doomed.hasEnded());
        doomed.signal("KILL");
        assertThat(doomed.exit()).as(doomed.said()).isIn(128 + 9, 0);
    }

    private static void succeed(List<String> command) {
        Launched run = Launched.thread(command);
        assertThat(run.exit()).as(run.said()).isZero();
    }
}

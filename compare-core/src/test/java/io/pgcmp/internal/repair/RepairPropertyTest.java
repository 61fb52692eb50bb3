package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.RandomNames;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random tables, names and drift. {@code -Dpgcmp.repair.seeds=500} tries more. */
class RepairPropertyTest extends WithSides {
    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("pgcmp.repair.seeds", 10));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void repairMatchesUndoRestoresAndTheScriptDoesTheSame(int seed) {
        Random random = new Random(seed * 7919L);
        new RandomTable(random).create(sides);
        List<String> arguments = new ArrayList<>(List.of("--rows", Integer.toString(4 + random.nextInt(40))));
        arguments.addAll(RandomNames.rename(random, sides.side2()));
        pair.mends(arguments.toArray(String[]::new));
    }

    /** The connection goes dead after a random number of bytes, as it does for the server when the client is killed. */
    @ParameterizedTest
    @MethodSource("seeds")
    void aRunKilledAtAnyPointCanBeRepeatedOrUndone(int seed) throws InterruptedException {
        Random random = new Random(~seed * 7919L);
        new RandomTable(random).create(sides);
        List<String> before = pair.side2();
        try (Proxy proxy = Proxy.start(sides.side2().server())) {
            String dsn = proxy.dsn(sides.side2());
            Request request = pair.request("--rows", "8", "--dsn2", dsn);
            Path whole = pair.apply(request).file();
            long repairBytes = proxy.bytes();
            pair.undo(whole, dsn);
            long undoBytes = proxy.bytes() - repairBytes;

            Path killed = pair.newFile();
            kill(
                    proxy,
                    (long) (random.nextDouble(1 / 3.0, 1) * repairBytes),
                    () -> pair.run(request.with(RepairOptions.APPLY).with(RepairOptions.JOURNAL, killed.toString())));
            if (random.nextBoolean()) {
                Repairing.Done again = pair.apply();
                assertThat(Comparing.compare(pair.request()).status()).isEqualTo(Status.MATCH);
                assertThat(pair.undo(again.file()).leftAlone()).isZero();
            }
            if (Files.exists(killed)) {
                kill(proxy, (long) (random.nextDouble() * undoBytes), () -> pair.undo(killed, dsn));
                assertThat(pair.undo(killed).leftAlone()).as("%s", pair.notices).isZero();
            }
        }
        assertThat(pair.side2()).isEqualTo(before);
    }

    private static void kill(Proxy proxy, long afterBytes, Runnable work) throws InterruptedException {
        proxy.silenceAfter(afterBytes);
        Thread run = new Thread(() -> {
            try {
                work.run();
            } catch (PgcmpException killed) {
                // What it leaves behind is the point.
            }
        });
        run.start();
        Await.until("the run is struck or has ended", () -> proxy.struck() || !run.isAlive());
        run.interrupt();
        proxy.cut();
        run.join();
        proxy.heal();
    }
}

package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.cli.Strike.Kind;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Proxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever strikes, and whenever, a run ends in a right answer or in exit 2 with the cause, and leaves nothing behind.
 * The moment is a random byte of the run's traffic, which reaches every phase however fast the machine is.
 */
class FaultTest {
    private static final List<String> COMMANDS = List.of("compare", "repair", "audit");
    private static final List<Kind> KINDS = List.of(Kind.values());
    private static final Map<String, Pair<Long>> TRAFFIC = new HashMap<>();

    /** They take about two seconds, and longer on a busy machine, where a backend is also slower to exit. */
    private static final int MAX_LOOKS = 40;

    private static Stage stage;

    @TempDir
    Path directory;

    @BeforeAll
    static void start() {
        stage = new Stage();
    }

    @AfterAll
    static void stop() {
        stage.close();
    }

    static IntStream seeds() {
        int first = Integer.getInteger("fault.seed", 0);
        return IntStream.range(first, first + Integer.getInteger("fault.runs", KINDS.size()));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void strike(int seed) throws IOException {
        Random random = new Random(new Random(seed).nextLong());
        // The two counts share no factor, so consecutive seeds go through every pair of them.
        Kind kind = KINDS.get(seed % KINDS.size());
        String command = COMMANDS.get(seed % COMMANDS.size());
        Strike strike = new Strike(
                kind, stage, random.nextBoolean() ? Side.ONE : Side.TWO, Stage.TABLES.get(random.nextInt(3)));
        Side clock = random.nextBoolean() ? Side.ONE : Side.TWO;
        long at = (long) (random.nextDouble() * traffic(command).get(clock));

        List<String> arguments = arguments(command, kind, random.nextBoolean() ? "digest" : "blocks");
        stage.proxy(clock).silenceAfter(at);
        Launched run = kind.needsProcess()
                ? Launched.process(
                        directory, kind == Kind.FILE_SIZE_LIMIT ? "ulimit -f " + random.nextInt(4) : ":", arguments)
                : Launched.thread(arguments);
        try {
            Await.until("the moment", () -> stage.proxy(clock).struck() || run.hasEnded());
            strike.hit(run);
            int exit = run.exit();
            String story =
                    "seed %d: %s, %s at byte %d of %s:%n%s".formatted(seed, command, strike, at, clock, run.said());
            assertNothingIsLeft(story);
            assertThat(run.said()).as(story).doesNotContain("unexpected failure", "\tat ");
            if (exit == 2) {
                assertThat(run.said()).as(story).containsPattern("error: .*(" + kind.causes + ")");
            }
            assertRight(command, kind, exit, story);
        } finally {
            stage.proxy(clock).heal();
            if (kind.changesTheAnswer() || command.equals("repair")) {
                stage.reset();
            }
        }
    }

    /** The right answer is that from before the fault, or that from after it. */
    private void assertRight(String command, Kind kind, int exit, String story) throws IOException {
        if (command.equals("repair")) {
            if (!kind.changesTheAnswer()) {
                assertThat(exit).as(story).isIn(0, 2);
                assertThat(calmDiff().lines())
                        .as(story)
                        .isSubsetOf(((exit == 0 ? "" : Stage.DRIFT) + "match")
                                .lines()
                                .toList());
            }
            assertThat(exit).as(story).isIn(0, 1, 2);
        } else if (exit != 2) {
            assertThat(exit).as(story).isEqualTo(1);
            String diff = kind == Kind.CLOSED_PIPE ? Stage.DRIFT : Files.readString(directory.resolve("diff"));
            assertThat(diff).as(story).isIn(Stage.DRIFT, kind.changesTheAnswer() ? calmDiff() : Stage.DRIFT);
        }
    }

    private void assertNothingIsLeft(String story) throws IOException {
        String left = "SELECT state, query FROM pg_stat_activity WHERE usename = '" + Stage.ROLE + "'";
        for (Side side : Side.values()) {
            AtomicInteger looks = new AtomicInteger();
            Await.until("the sessions to end", () -> {
                List<?> sessions = stage.database(side).rows(left);
                if (looks.incrementAndGet() == MAX_LOOKS) {
                    assertThat(sessions).as(story).isEmpty();
                }
                return sessions.isEmpty();
            });
        }
        try (Stream<Path> files = Files.walk(directory)) {
            assertThat(files).as(story).noneMatch(file -> file.toString().endsWith(".tmp"));
        }
    }

    /** The bytes that cross each proxy in a run that nothing strikes. */
    private Pair<Long> traffic(String command) throws IOException {
        if (!TRAFFIC.containsKey(command)) {
            assertThat(calmDiff()).isEqualTo(Stage.DRIFT);
            Pair<Proxy> proxies = Pair.of(stage::proxy);
            Pair<Long> before = proxies.map(Proxy::bytes);
            Launched run = Launched.thread(arguments(command, Kind.CUT, "digest"));
            assertThat(run.exit()).as(run.said()).isEqualTo(command.equals("repair") ? 0 : 1);
            TRAFFIC.put(command, Pair.of(side -> proxies.get(side).bytes() - before.get(side)));
            stage.reset();
            directory = Files.createDirectory(directory.resolve("struck"));
        }
        return TRAFFIC.get(command);
    }

    private String calmDiff() throws IOException {
        Launched.thread(arguments("compare", Kind.CUT, "auto")).exit();
        return Files.readString(directory.resolve("diff"));
    }

    private List<String> arguments(String command, Kind kind, String method) throws IOException {
        String netTimeout = kind == Kind.SILENCE ? "300ms" : "20s";
        String lockTimeout = kind == Kind.HELD_LOCK ? "100ms" : "30s";
        String out = kind == Kind.FULL_DEVICE ? "/dev/full" : kind == Kind.CLOSED_PIPE ? "-" : directory + "/diff";
        if (command.equals("audit")) {
            Path config = Files.writeString(directory.resolve("audits.yml"), """
                    version: 1
                    audits:
                      struck: {dsn1: '%s', dsn2: '%s', table: %s,
                               method: %s, net-timeout: %s, lock-timeout: %s, out: '%s'}
                    """.formatted(
                            stage.dsn(Side.ONE),
                            stage.dsn(Side.TWO),
                            Stage.TABLES,
                            method,
                            netTimeout,
                            lockTimeout,
                            out.equals("-") ? "diff" : out));
            return List.of(command, "-c", config.toString(), "--html", out.equals("-") ? out : directory + "/page");
        }
        List<String> arguments =
                new ArrayList<>(List.of(command, "--dsn1", stage.dsn(Side.ONE), "--dsn2", stage.dsn(Side.TWO)));
        Stage.TABLES.forEach(table -> arguments.addAll(List.of("-t", table)));
        arguments.addAll(
                List.of("--method", method, "--net-timeout", netTimeout, "--lock-timeout", lockTimeout, "-o", out));
        if (command.equals("repair")) {
            arguments.addAll(List.of("--apply", "--delete", "--journal", directory + "/journal"));
        }
        return arguments;
    }
}

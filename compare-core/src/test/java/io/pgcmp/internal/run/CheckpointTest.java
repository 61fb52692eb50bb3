package io.pgcmp.internal.run;

import static io.pgcmp.Comparing.compare;
import static io.pgcmp.Comparing.with;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.Comparing;
import io.pgcmp.Comparing.Outcome;
import io.pgcmp.internal.settle.Holding;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test starts from a run that compared tables a and b, and failed on c. */
class CheckpointTest {
    private static final List<String> DRIFT =
            List.of("public.a missing [1] [10] null", "public.b changed [2] [20] [21]");

    @TempDir
    Path state;

    private final Sides sides = Sides.create();
    private Request resume;

    @BeforeEach
    void runInPart() {
        for (String table : List.of("a", "b", "c")) {
            sides.both("CREATE TABLE %1$s (id int PRIMARY KEY, v int); INSERT INTO %1$s VALUES (1, 10), (2, 20)"
                    .formatted(table));
        }
        sides.side2().execute("DELETE FROM a WHERE id = 1; UPDATE b SET v = 21 WHERE id = 2");
        resume = Comparing.request(sides, "--all", "--state", state.toString(), "--resume");
        Holding lock = Holding.lock(sides.side2(), "c", "ACCESS EXCLUSIVE");
        try (lock) {
            assertThat(compare(with(resume, "--lock-timeout", "50ms")).errors()).hasSize(1);
        }
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @Test
    void finishedSlicesAreNotReadAgainUntilTheRunIsOver() throws IOException {
        Path halfWritten = Files.writeString(state.resolve(".pgcmp-12ab.tmp"), "{");
        sides.side2().execute("INSERT INTO a VALUES (1, 10); UPDATE b SET v = 20 WHERE id = 2");
        assertThat(compare(resume).differences()).isEqualTo(DRIFT);
        assertThat(halfWritten).doesNotExist();
        assertThat(compare(resume).status()).isEqualTo(Status.MATCH);
    }

    @Test
    void aTableCreatedSinceIsAddedAndOneAlteredStartsOver() {
        sides.both("CREATE TABLE d (id int PRIMARY KEY); ALTER TABLE a ADD w int DEFAULT 5");
        sides.both("DROP TABLE b; CREATE TABLE b (id int PRIMARY KEY, v int)");
        sides.side1().execute("INSERT INTO d VALUES (4)");
        assertThat(compare(resume).differences())
                .containsExactly("public.a missing [1] [10, 5] null", "public.d missing [4] [] null");
    }

    @Test
    void otherRunsAreRefusedAndLoseNothing() {
        try (Sides others = Sides.create()) {
            others.both("CREATE TABLE a (id int)");
            assertRefused(with(resume, "--dsn2", others.side2().dsn()), "is from other servers");
        }
        assertRefused(with(resume, "--exclude-table", "b"), "is from another selection");
        assertRefused(with(resume, "--shard", "0/2"), "is from another shard");
        assertRefused(Comparing.request(sides, "--all", "--state", state.toString()), "holds an unfinished run");
        assertThat(compare(resume).notes()).anyMatch(note -> note.startsWith("resumed: 2 slices"));
    }

    @Test
    void twoRunsCannotShareAState() {
        Running first;
        Holding lock = Holding.lock(sides.side2(), "c", "ACCESS EXCLUSIVE");
        try (lock) {
            first = new Running(resume);
            sides.side2().awaitTrue("SELECT true FROM pg_locks WHERE relation = 'c'::regclass AND NOT granted");
            assertRefused(resume, "another run is using");
        }
        assertThat(first.outcome().differences()).isEqualTo(DRIFT);
    }

    @Test
    void damagedStateIsRefusedOrHarmless() throws IOException {
        Map<Path, byte[]> saved = new TreeMap<>();
        try (Stream<Path> files = Files.list(state)) {
            for (Path file : files.filter(each -> !each.endsWith("lock")).toList()) {
                saved.put(file, Files.readAllBytes(file));
            }
        }
        Random random = new Random(7);
        int refused = 0;
        for (int round = 0; round < Integer.getInteger("state.runs", 40); round++) {
            Path victim = List.copyOf(saved.keySet()).get(random.nextInt(saved.size()));
            for (Path file : saved.keySet()) {
                Files.write(file, file.equals(victim) ? damage(saved.get(file), random) : saved.get(file));
            }
            String damaged = Files.readString(victim, ISO_8859_1);
            try {
                Outcome outcome = compare(resume);
                assertThat(outcome.differences()).as(damaged).isEqualTo(DRIFT);
                assertThat(List.of(outcome.counts().rows1(), outcome.counts().rows2()))
                        .as(damaged)
                        .containsExactly(6L, 5L);
            } catch (PgcmpException e) {
                assertThat(e).hasMessageContaining(state.toString());
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }

    private static byte[] damage(byte[] whole, Random random) {
        int at = random.nextInt(whole.length);
        byte[] damaged = whole.clone();
        damaged[at] = (byte) (random.nextBoolean() ? damaged[at] ^ 1 : random.nextInt(256));
        return random.nextInt(5) == 0 ? Arrays.copyOf(whole, at) : damaged;
    }

    private static void assertRefused(Request request, String why) {
        assertThatThrownBy(() -> compare(request))
                .isInstanceOf(PgcmpException.class)
                .hasMessageContaining(why);
    }
}

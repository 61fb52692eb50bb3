package io.pgcmp.internal.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.audit.Outcome.Change;
import io.pgcmp.internal.audit.history.ChangeTracker;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Method;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChangeTrackerTest {
    private static final Layout KEYED = new Layout(List.of("id"), List.of("id"), true, List.of("note"), null);
    private static final Layout KEYLESS = new Layout(List.of(), List.of(), false, List.of("note"), null);

    @TempDir
    Path directory;

    private Request request = Request.EMPTY;
    private Optional<Path> last = Optional.empty();
    private long maxBytesPerPass = ChangeTracker.MAX_BYTES_PER_PASS;
    private int runs;

    @Test
    void saysWhichAreNewPersistingAndGone() throws IOException {
        run(table(KEYED, missing("1"), missing("2")));
        Difference nowChanged = new Difference(List.of("2"), List.of("a"), List.of("b"), List.of("note"), true);

        assertThat(run(table(KEYED, nowChanged, missing("3")))).isEqualTo(new Change(1, 1, 1, 0, 0));
        assertThat(Files.readString(last.orElseThrow()))
                .contains(
                        "\"persisting\",\"table\":\"t\",\"kind\":\"changed\",\"key\":\"2\"",
                        "\"new\",\"table\":\"t\",\"kind\":\"missing\",\"key\":\"3\"",
                        "\"gone\",\"table\":\"t\",\"kind\":\"missing\",\"key\":\"1\"");
        assertThat(run(table(KEYED, missing("1")))).isEqualTo(new Change(1, 0, 2, 0, 0));
    }

    @Test
    void nothingIsGoneFromATableThatWasNotWhollyCompared() {
        run(table(KEYED, missing("1"), missing("2")));

        assertThat(run(TableResult.failed("t", new PgcmpException("locked")))).isEqualTo(new Change(0, 0, 0, 2, 0));
        assertThat(run(table(KEYED, missing("1").unsettled()))).isEqualTo(new Change(0, 0, 0, 2, 0));
        assertThat(run(TableResult.absent("t", Side.TWO))).isEqualTo(new Change(1, 0, 0, 2, 0));
        assertThat(run(table(KEYED, missing("1")))).isEqualTo(new Change(0, 1, 2, 0, 0));
    }

    @Test
    void nothingIsGoneBecauseLessIsSelected() {
        run(table(KEYED, missing("1"), missing("2")), table(KEYED, missing("1")).named("u"));
        request = request.with(Options.FILTER, "id > 1");

        assertThat(run(table(KEYED, missing("2")))).isEqualTo(new Change(0, 1, 0, 0, 2));
        assertThat(run(table(KEYED))).isEqualTo(new Change(0, 0, 1, 0, 0));
    }

    @Test
    void keysOnlyTellsRowsWithoutAKeyApartAndShowsNoValue() throws IOException {
        run(table(KEYLESS, missing("secret a"), missing("secret a"), missing("secret b")));
        assertThat(Files.readString(last.orElseThrow())).contains("secret b");
        request = request.with(Options.KEYS_ONLY);

        assertThat(run(table(KEYLESS, missing("secret a"), missing("secret c"))))
                .isEqualTo(new Change(1, 1, 2, 0, 0));
        assertThat(Files.readString(last.orElseThrow())).doesNotContain("secret");
    }

    @Test
    void countsAsMultisetsDoInAnyNumberOfPasses() {
        Random random = new Random(8);
        List<String> before = List.of();
        for (int round = 0; round < 100; round++) {
            maxBytesPerPass = round % 2 == 0 ? 500 : ChangeTracker.MAX_BYTES_PER_PASS;
            List<String> now = random.ints(random.nextInt(30), 0, 12)
                    .mapToObj(Integer::toString)
                    .toList();
            List<String> gone = new ArrayList<>(before);
            now.forEach(gone::remove);
            long persisting = before.size() - (long) gone.size();

            assertThat(run(table(
                            KEYLESS,
                            now.stream().map(ChangeTrackerTest::missing).toArray(Difference[]::new))))
                    .isEqualTo(new Change(now.size() - persisting, persisting, gone.size(), 0, 0));
            before = now;
        }
    }

    @Test
    void aFileThatIsCutOffIsNotBelieved() throws IOException {
        run(table(KEYED, missing("1"), missing("2")));
        Files.write(last.orElseThrow(), Files.readAllLines(last.orElseThrow()).subList(0, 2));

        assertThatThrownBy(() -> run(table(KEYED))).hasMessageEndingWith("is damaged");
    }

    private Change run(TableResult... tables) {
        Path file = directory.resolve("changes" + runs++);
        Change change = new ChangeTracker(
                        List.of(tables),
                        request.selection() + " " + request.get(Options.SHARD),
                        request.get(Options.KEYS_ONLY),
                        "salt")
                .write(file, last, maxBytesPerPass);
        last = Optional.of(file);
        return change;
    }

    private static Difference missing(String key) {
        return new Difference(List.of(key), List.of(key), null, List.of(), true);
    }

    private static TableResult table(Layout layout, Difference... differences) {
        Counts counts = Stream.of(differences).map(Counts.ZERO::plus).reduce(Counts.ZERO, Counts::plus);
        return new TableResult(
                "t", layout, Method.BLOCKS, counts, Duration.ZERO, List.of(), List.of(), null, List.of(differences));
    }
}

package io.pgcmp.internal.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.audit.history.RetentionPolicy;
import io.pgcmp.internal.audit.history.RunHistory;
import io.pgcmp.model.Listener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunHistoryTest {
    private static final Instant DAY_ONE = Instant.parse("2025-03-01T02:00:00Z");

    @TempDir
    Path directory;

    @Test
    void aPolicyMayHoldANoBreakSpace() {
        assertThat(RetentionPolicy.parse("30\u00a0runs")).isEqualTo(new RetentionPolicy(30, Duration.ZERO));
        assertThat(RetentionPolicy.parse("7\u00a0d")).isEqualTo(new RetentionPolicy(1, Duration.ofDays(7)));
    }

    @Test
    void pruningTouchesOnlyOurOwnFiles(@TempDir Path elsewhere) throws IOException {
        Files.writeString(run(0, "9 runs", true).resolve("notes.txt"), "mine");
        Files.createFile(run(1, "9 runs", true).resolve(".pgcmp-1f.tmp"));
        Files.createFile(Files.createDirectory(directory.resolve("2025-01-01T020000Z-kept"))
                .resolve(RunHistory.DIFF));
        Files.createSymbolicLink(directory.resolve("2025-01-02T020000Z"), elsewhere);
        Files.createFile(elsewhere.resolve(RunHistory.DIFF));

        run(2, "1 run", true);

        assertThat(names(directory))
                .containsExactly(
                        "2025-01-01T020000Z-kept", "2025-01-02T020000Z", "2025-03-01T020000Z", "2025-03-03T020000Z");
        assertThat(names(directory.resolve("2025-03-01T020000Z"))).containsExactly("notes.txt");
        assertThat(names(directory.resolve("2025-01-01T020000Z-kept"))).containsExactly(RunHistory.DIFF);
        assertThat(names(elsewhere)).containsExactly(RunHistory.DIFF);
    }

    @Test
    void keepsAnAgeAndTheLastRunThatCompared() throws IOException {
        for (int day = 0; day < 7; day++) {
            run(day, "2d", day < 2);
        }

        assertThat(names(directory)).map(name -> name.substring(8, 10)).containsExactly("02", "05", "06", "07");
    }

    @Test
    void runsStayInOrderWhenTheClockGoesBack() throws IOException {
        Path first = run(5, "2 runs", true);
        Path second = run(0, "2 runs", true);

        assertThat(second).isGreaterThan(first);
        assertThat(new RunHistory(directory, DAY_ONE).baseline()).contains(second.resolve(RunHistory.CHANGES));
    }

    private Path run(int day, String keep, boolean compared) throws IOException {
        Instant now = DAY_ONE.plus(Duration.ofDays(day));
        RunHistory archive = new RunHistory(directory, now);
        Files.createFile(archive.folder().resolve(compared ? RunHistory.CHANGES : RunHistory.SUMMARY));
        archive.prune(RetentionPolicy.parse(keep), now, Listener.NONE);
        return archive.folder();
    }

    static List<String> names(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
        }
    }
}

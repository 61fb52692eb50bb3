package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Sides;
import io.pgcmp.testdata.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WatchCommandTest {
    private static final String SLOTS = "SELECT count(*) FROM pg_replication_slots WHERE database = current_database()";

    @Test
    void aFrozenWatcherLosesItsSlotsAndAStoppedOneExitsByItsStatus(@TempDir Path directory) {
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2)");
            Path summary = directory.resolve("watch.json");
            Predicate<String> shows = text -> Files.exists(summary)
                    && Unchecked.get(() -> Files.readString(summary)).contains(text);
            Launched watch = Launched.process(
                    directory,
                    "exec >&2",
                    List.of(
                            "watch",
                            "--dsn1",
                            sides.side1().dsn(),
                            "--dsn2",
                            sides.side2().dsn(),
                            "--all",
                            "--state=state",
                            "--summary=watch.json",
                            "--net-timeout=700ms"));
            try {
                Await.until("the first pass", () -> watch.said().contains(" match; every change up to "));
                watch.signal("STOP");
                sides.side1().awaitTrue("SELECT (" + SLOTS + ") = 0");
                sides.side2().awaitTrue("SELECT (" + SLOTS + ") = 0");
                sides.side2().execute("DELETE FROM t WHERE id = 2");
                watch.signal("CONT");
                Await.until("the drift", () -> shows.test("\"status\":\"different\""));
            } finally {
                watch.signal("CONT");
                watch.signal("TERM");
            }
            assertThat(watch.exit()).as(watch.said()).isEqualTo(1);
            assertThat(watch.said()).contains("comparing everything anew").endsWith("different: 1 missing\n");
            assertThat(shows.test("\"missing\":1")).isTrue();
            assertThat(directory.resolve("pgcmp.out")).doesNotExist();
            assertThat(directory.resolve("state/watch.heartbeat")).doesNotExist();
        }
    }

    @Test
    void aMistakeEndsItAtOnce(@TempDir Path directory) {
        try (Sides sides = Sides.create()) {
            List<String> watch = List.of(
                    "watch",
                    "--dsn1",
                    sides.side1().dsn(),
                    "--dsn2",
                    sides.side2().dsn(),
                    "--subscription=absent");
            Launched stateless = Launched.thread(watch);
            assertThat(stateless.exit()).isEqualTo(2);
            assertThat(stateless.said()).contains("--state is required");
            Launched mistaken = Launched.thread(Stream.concat(watch.stream(), Stream.of("--state=" + directory))
                    .toList());
            assertThat(mistaken.exit()).isEqualTo(2);
            assertThat(mistaken.said()).contains("absent");
        }
    }
}

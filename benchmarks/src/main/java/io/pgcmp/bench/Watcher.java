package io.pgcmp.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgcmp.testdata.Sides;
import io.pgcmp.testdata.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/** A running {@code pgcmp watch} on a subscription, seen through its summary. Closing kills it. */
record Watcher(Bench bench, Sides sides, Program program) implements AutoCloseable {
    private static final String SUMMARY = "watch.json";
    private static final double MAX_WAIT_SECONDS = 1800;

    /** Returns once the first pass has ended. */
    static Watcher start(Bench bench, Sides sides) {
        bench.delete(SUMMARY);
        Watcher watcher = new Watcher(bench, sides, bench.launch(arguments("watch", sides, "--summary", SUMMARY)));
        watcher.await(summary -> summary.path("verified_lsn").isTextual());
        return watcher;
    }

    static List<String> arguments(String command, Sides sides, String... more) {
        return Bench.join(
                List.of(
                        command,
                        "--dsn1",
                        sides.side1().dsn(),
                        "--dsn2",
                        sides.side2().dsn(),
                        "--subscription=sub",
                        "--state=watch-state"),
                List.of(more));
    }

    JsonNode summary() {
        Path file = bench.directory.resolve(SUMMARY);
        ObjectMapper json = new ObjectMapper();
        return Files.exists(file) ? Unchecked.get(() -> json.readTree(file.toFile())) : json.createObjectNode();
    }

    void await(Predicate<JsonNode> test) {
        for (long started = System.nanoTime(); !test.test(summary()); ) {
            if (program.endsWithin(0.1) || Meter.secondsSince(started) > MAX_WAIT_SECONDS) {
                program.close();
                throw new IllegalStateException(program.describe());
            }
        }
    }

    /** Waits until all that side 1 has committed is checked. */
    void awaitChecked() {
        String lsn = sides.side1().value("SELECT pg_current_wal_flush_lsn()");
        await(summary -> summary.path("verified_lsn").isTextual()
                && sides.side1()
                        .isTrue("SELECT '%s'::pg_lsn >= '%s'"
                                .formatted(summary.path("verified_lsn").asText(), lsn)));
    }

    boolean showsMatch() {
        return summary().path("status").asText().equals("match");
    }

    @Override
    public void close() {
        program.close();
    }
}

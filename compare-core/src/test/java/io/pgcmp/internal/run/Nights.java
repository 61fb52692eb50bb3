package io.pgcmp.internal.run;

import static java.util.Objects.requireNonNull;

import io.pgcmp.Comparing;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.model.Coverage;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Request;
import io.pgcmp.testdata.Sides;
import io.pgcmp.testdata.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;

/**
 * Runs on a budget, a day apart, by a clock that moves a minute each time it is read. So {@code --max-time} allows a number
 * of slices, about one for two minutes, however busy the machine is.
 */
final class Nights implements InstantSource {
    private final Request request;
    private final Path state;
    private Instant evening = Instant.parse("2030-01-01T00:00:00Z");
    private int readings;
    private int killAt = -1;
    private Map<Path, byte[]> whenKilled = Map.of();

    /** Tables are cut into slices of about 50 kB. */
    Nights(Sides sides, Path state, String... arguments) {
        this.state = state;
        request = Comparing.with(
                Comparing.request(sides, arguments),
                "--state",
                state.toString(),
                "--max-snapshot",
                "1ms",
                "--jobs",
                "1");
    }

    @Override
    public synchronized Instant instant() {
        if (readings == killAt) {
            whenKilled = files();
        }
        return evening.plus(Duration.ofMinutes(readings++));
    }

    /** When the last run started. */
    Instant evening() {
        return evening;
    }

    Nights skip(int days) {
        evening = evening.plus(Duration.ofDays(days));
        return this;
    }

    Comparing.Outcome next(String... arguments) {
        skip(1);
        readings = 0;
        try (TempFile tempFile = new TempFile()) {
            return ComparisonRun.open(
                    Comparing.with(request, arguments),
                    Listener.NONE,
                    tempFile,
                    run -> Comparing.outcome(BudgetedComparison.run(run, this, result -> {})));
        }
    }

    /** Leaves the state directory as it was so many minutes into the next run, as kill -9 would. */
    void killAfter(int minutes) {
        killAt = minutes;
        whenKilled = files();
        next();
        killAt = -1;
        files().keySet().forEach(file -> Unchecked.run(() -> Files.delete(file)));
        whenKilled.forEach((file, bytes) -> Unchecked.run(() -> Files.write(file, bytes)));
    }

    /** Not the lock, which closing any channel to it would release. */
    private Map<Path, byte[]> files() {
        Map<Path, byte[]> files = new HashMap<>();
        for (String name : requireNonNull(state.toFile().list((directory, name) -> name.contains(".json")))) {
            Unchecked.run(() -> files.put(state.resolve(name), Files.readAllBytes(state.resolve(name))));
        }
        return files;
    }

    static Coverage coverage(Comparing.Outcome outcome, String table) {
        return requireNonNull(outcome.tables().stream()
                .filter(each -> each.table().equals(table))
                .findFirst()
                .orElseThrow()
                .coverage());
    }
}

package io.pgcmp.internal.plan;

import io.pgcmp.model.Format;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Shard;
import io.pgcmp.repair.RepairOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The options that hold for a whole run. An empty value means that the option was not given.
 *
 * @param selection {@link Request#selection}
 * @param sequenceMargin by how many values a sequence must be ahead on side 2
 * @param budget present with {@code --max-time} or {@code --max-age}
 * @param cutsTables whether large tables are cut into slices that each take at most {@code maxSnapshot}
 * @param maxRate in bytes a second
 */
public record RunSettings(
        DifferenceUse use,
        String selection,
        SelectionSettings tables,
        boolean sequences,
        int sequenceMargin,
        boolean asIs,
        Shard shard,
        Optional<Integer> jobs,

        Optional<Path> stateDirectory,
        boolean resume,
        Optional<Budget> budget,
        boolean cutsTables,
        Duration maxSnapshot,
        Optional<Long> maxRate,

        Duration lockTimeout,
        Duration netTimeout,

        boolean keysOnly,
        boolean writesPage) {

    /** What one worker is taken to compare in a second; on the low side, since the disk may be the limit. */
    private static final long BYTES_A_SECOND = 50L << 20;

    public static RunSettings of(Request request) {
        if (budget(request).isPresent()) {
            return of(request, DifferenceUse.REPAIR_AND_REPORT); // The next run looks their keys up.
        }
        boolean jsonl = request.get(Options.FORMAT) == Format.JSONL;
        return of(request, jsonl ? DifferenceUse.JSONL_REPORT : DifferenceUse.TEXT_REPORT);
    }

    /** A script's run reports what it found, and saved state may be resumed by a run that reports. */
    public static RunSettings forRepair(Request request, boolean apply) {
        boolean reports = !apply || request.has(Options.STATE);
        return of(request, reports ? DifferenceUse.REPAIR_AND_REPORT : DifferenceUse.REPAIR_ONLY);
    }

    private static RunSettings of(Request request, DifferenceUse use) {
        return new RunSettings(
                use,
                request.selection(),
                SelectionSettings.of(request),
                request.get(Options.SEQUENCES),
                request.get(RepairOptions.SEQUENCE_MARGIN),
                request.get(Options.AS_IS),
                request.get(Options.SHARD),
                request.find(Options.JOBS),
                request.find(Options.STATE),
                request.get(Options.RESUME),
                budget(request),
                request.has(Options.STATE) || request.has(Options.MAX_SNAPSHOT),
                request.get(Options.MAX_SNAPSHOT),
                request.find(Options.MAX_RATE),
                request.get(Options.LOCK_TIMEOUT),
                request.get(Options.NET_TIMEOUT),
                request.get(Options.KEYS_ONLY),
                request.has(Options.HTML));
    }

    private static Optional<Budget> budget(Request request) {
        return request.has(Options.MAX_TIME) || request.has(Options.MAX_AGE)
                ? Optional.of(new Budget(
                        request.find(Options.MAX_TIME),
                        request.find(Options.MAX_AGE).orElse(Duration.ZERO)))
                : Optional.empty();
    }

    /** Refuses the options that need a state directory, if there is none. */
    public static void requireState(Request request) {
        for (Option<?> option : List.of(Options.RESUME, Options.MAX_TIME, Options.MAX_AGE)) {
            if (!request.has(Options.STATE)
                    && request.find(option)
                            .filter(value -> !value.equals(false))
                            .isPresent()) {
                throw new PgcmpException(option + " needs --state");
            }
        }
    }

    /** The rate by which a table is first judged to fit {@code --max-time}: high, since cutting it has a price. */
    public long hopefulRate() {
        // Two workers may share --max-rate.
        return Math.min(2 * BYTES_A_SECOND, Math.max(1, maxRate.orElse(Long.MAX_VALUE) / 2));
    }

    /** The bytes a second by which the time of a slice is estimated. */
    public long expectedRate() {
        return Math.min(BYTES_A_SECOND, maxRate.orElse(BYTES_A_SECOND));
    }
}

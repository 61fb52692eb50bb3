package io.pgcmp.internal.plan;

import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Shard;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * The options that hold for a whole run. An empty value means that the option was not given.
 *
 * @param selection {@link Request#selection}
 * @param cutsTables whether large tables are cut into slices that each take at most {@code maxSnapshot}
 * @param maxRate in bytes a second
 * @param maxLag in bytes of WAL
 */
public record RunSettings(
        String selection,
        boolean sequences,
        boolean asIs,
        Shard shard,
        Optional<Integer> jobs,
        int minJobs,
        Optional<Path> stateDirectory,
        boolean resume,
        boolean cutsTables,
        Duration maxSnapshot,
        Optional<Long> maxRate,
        Optional<Long> maxLag,
        Optional<Integer> maxActive,
        Duration lockTimeout,
        Duration netTimeout,
        boolean jsonl,
        boolean keysOnly) {

    public static RunSettings of(Request request) {
        return new RunSettings(
                request.selection(),
                request.get(Options.SEQUENCES),
                request.get(Options.AS_IS),
                request.get(Options.SHARD),
                request.find(Options.JOBS),
                request.get(Options.MIN_JOBS),
                request.find(Options.STATE),
                request.get(Options.RESUME),
                request.has(Options.STATE) || request.has(Options.MAX_SNAPSHOT),
                request.get(Options.MAX_SNAPSHOT),
                request.find(Options.MAX_RATE),
                request.find(Options.MAX_LAG),
                request.find(Options.MAX_ACTIVE),
                request.get(Options.LOCK_TIMEOUT),
                request.get(Options.NET_TIMEOUT),
                request.get(Options.FORMAT) == io.pgcmp.model.Format.JSONL,
                request.get(Options.KEYS_ONLY));
    }
}

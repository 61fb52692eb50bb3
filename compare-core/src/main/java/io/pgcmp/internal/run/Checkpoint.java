package io.pgcmp.internal.run;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.io.AtomicFile;
import io.pgcmp.internal.io.StateDirectory;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.KeyRange;
import io.pgcmp.internal.plan.RunSettings;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.report.diff.DiffFile;
import io.pgcmp.model.Note;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The progress that {@code --state} keeps. A run is new, under way or finished, as {@code state.properties} says; a
 * slice is pending until a {@code done-*.jsonl} file holds its result. Each file appears whole or not at all.
 */
final class Checkpoint implements AutoCloseable {
    private static final String VERSION = "1";
    private static final Duration MAX_TIME_TO_RESUME = Duration.ofHours(12);
    private static final String CHECKSUM = "checksum";
    private static final Predicate<String> DONE =
            Pattern.compile("done-\\p{XDigit}{32}\\.jsonl").asMatchPredicate();

    private final StateDirectory directory;
    private final Path file;
    private final Run run;
    private final Properties properties = new Properties();
    private final Map<String, TableResult> done = new HashMap<>();
    private final AtomicInteger restored = new AtomicInteger();

    Checkpoint(Path path, RunSettings settings, Run run, TempFile tempFile) {
        this.run = run;
        directory = new StateDirectory(path);
        file = directory.resolve(StateDirectory.CHECKPOINT);
        Map<String, String> expected = new LinkedHashMap<>();
        expected.put("side1", run.servers().side1().identity());
        expected.put("side2", run.servers().side2().identity());
        expected.put("selection", settings.selection());
        expected.put("shard", run.shard().toString());
        try {
            if (Files.exists(file) && load(expected, settings.resume())) {
                directory
                        .files(DONE)
                        .forEach(each -> DiffFile.read(each, tempFile)
                                .tables()
                                .forEach(slice -> done.put(slice.table(), slice)));
            } else {
                properties.clear();
                properties.putAll(expected);
                properties.putAll(Map.of(
                        "version",
                        VERSION,
                        "phase",
                        "running",
                        "started",
                        run.started().toString()));
                directory.delete(DONE);
            }
        } catch (IOException | RuntimeException e) {
            close();
            throw e instanceof IOException failure ? directory.unreadable(failure) : PgcmpException.of(e);
        }
    }

    /** Returns whether there is a run to go on with. */
    private boolean load(Map<String, String> expected, boolean resume) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            properties.load(in);
        } catch (IllegalArgumentException damaged) {
            properties.clear();
        }
        if (!VERSION.equals(properties.getProperty("version", VERSION))) {
            throw directory.unknownVersion(properties.getProperty("version"));
        }
        if (!Objects.equals(properties.remove(CHECKSUM), checksum())) {
            throw directory.refusal("is damaged");
        }
        String expires = properties.getProperty("expires");
        boolean finished = properties.getProperty("phase").equals("finished")
                || (expires != null && Instant.parse(expires).isBefore(run.started()));
        if (!resume && !finished) {
            throw directory
                    .refusal("holds an unfinished run")
                    .hint("Add --resume to go on with it, or remove the directory to start over.");
        }
        expected.forEach((name, value) -> {
            String stored = properties.getProperty(name, "");
            // A server that hides its identifier gets another with each restart, and a finished run is not reused.
            boolean checked = !finished
                    || !name.startsWith("side")
                    || (ServerFacts.isIdentified(value) && ServerFacts.isIdentified(stored));
            if (resume && checked && !value.equals(stored)) {
                throw directory
                        .refusal(name.startsWith("side") ? "is from other servers" : "is from another " + name)
                        .detail("Its " + name + " is " + stored + ", and this run's is " + value + ".");
            }
        });
        return !finished; // Old results must not pass for a new comparison.
    }

    /** The ranges that a table was cut into before, else those that {@code cut} makes now. */
    List<Slice> slices(TablePlan plan, Shard hashClass, Supplier<List<Slice>> cut) {
        String key = "table." + id(plan, hashClass.toString());
        if (properties.getProperty(key) == null) {
            List<Slice> slices = cut.get();
            for (int i = 0; i < slices.size(); i++) {
                List<String> bound = slices.get(i).range().upTo();
                for (int column = 0; column < bound.size(); column++) {
                    properties.setProperty(key + "." + i + "." + column, bound.get(column));
                }
            }
            properties.setProperty(key, Integer.toString(slices.size()));
            return slices;
        }
        int count = Integer.parseInt(properties.getProperty(key));
        if (!properties.containsKey(key + ".0.0")) {
            return Slice.byHash(plan, hashClass, count);
        }
        List<List<String>> bounds = IntStream.range(0, count - 1)
                .mapToObj(i -> IntStream.range(0, plan.key().size())
                        .mapToObj(column -> properties.getProperty(key + "." + i + "." + column))
                        .filter(Objects::nonNull)
                        .toList())
                .toList();
        return Slice.byRange(plan, hashClass, KeyRange.around(bounds));
    }

    /** The snapshot that the run began with, else this one. */
    String firstSnapshot(Side side, String now) {
        return (String) properties.computeIfAbsent("snapshot." + side.name(), absent -> now);
    }

    /** Must come between the call of {@link #slices} for a table and any of {@link #save} for it. */
    void savePlan() {
        Properties saved = new Properties();
        saved.putAll(properties);
        saved.setProperty(CHECKSUM, checksum());
        AtomicFile.write(file, out -> saved.store(out, "pgcmp's progress; not for editing"), AtomicFile.Flag.DURABLE);
    }

    /** The saved rows, under the findings of this run's plan: replication may have changed since. */
    Optional<TableResult> result(Slice slice) {
        Optional<TableResult> saved = Optional.ofNullable(done.get(id(slice)));
        saved.ifPresent(result -> restored.incrementAndGet());
        return saved.map(result ->
                result.named(slice.plan().name()).withFindings(slice.plan().findings()));
    }

    /** A slice that failed stays pending. */
    void save(Map<Slice, TableResult> results) {
        List<TableResult> slices = new ArrayList<>();
        results.forEach((slice, result) ->
                slices.addAll(result.error() == null ? List.of(result.named(id(slice))) : List.of()));
        if (!slices.isEmpty()) {
            Result result = new Result(run, slices, List.of(), List.of(), () -> {});
            AtomicFile.write(
                    directory.resolve("done-" + slices.get(0).table() + ".jsonl"),
                    out -> DiffFile.write(result, false, out),
                    AtomicFile.Flag.DURABLE);
        }
    }

    List<Note> notes() {
        return restored.get() == 0
                ? List.of()
                : List.of(Note.Code.EARLIER_RUN.note(
                        "resumed: " + restored + " slices were compared earlier, in a run that began at "
                                + properties.getProperty("started")));
    }

    /**
     * The run came to its end, but some tables failed. There is time to remove the cause and resume, but a table that always
     * fails must not keep a schedule on the other tables' old results.
     */
    void endWithErrors() {
        properties.putIfAbsent("expires", Instant.now().plus(MAX_TIME_TO_RESUME).toString());
        savePlan();
    }

    void finish() {
        properties.setProperty("phase", "finished");
        savePlan();
        directory.delete(DONE);
    }

    private String id(Slice slice) {
        return id(slice.plan(), slice.condition(Side.ONE));
    }

    /** Covers all that a result depends on, so that a table which was altered since starts over. */
    private String id(TablePlan plan, String part) {
        return DigestUtils.sha256Hex(properties.getProperty("started") + "\0" + Slice.identity(plan, part))
                .substring(0, 32);
    }

    private String checksum() {
        return DigestUtils.sha256Hex(new TreeMap<>(properties).toString());
    }

    @Override
    public void close() {
        directory.close();
    }
}

package io.pgcmp.internal.run.budget;

import com.fasterxml.jackson.core.JacksonException;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.io.AtomicFile;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonBinding;
import io.pgcmp.internal.io.StateDirectory;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.report.diff.DiffFile;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The state directory of runs on a budget. {@code coverage.json} is replaced whole, and only after the diff files that it
 * names are on disk. So whenever a run is killed, no slice counts as compared whose differences are lost. Thread-safe.
 */
public final class CoverageStore implements AutoCloseable {
    private static final int VERSION = 1;

    /** With many tables the file is large, so it is saved only after this many times as long as saving it takes. */
    private static final int WORK_PER_SAVE = 20;

    private static final int RUNS_TO_AVERAGE = 7;

    private static final Predicate<String> KNOWN =
            Pattern.compile("known-[0-9a-f-]{36}\\.jsonl").asMatchPredicate();

    private record StoredVersion(int version) {}

    private record StoredState(int version, String checksum, SavedCoverage coverage) {}

    private record SavedCoverage(
            String side1, String side2, String shard, List<Long> bytesAnHour, Map<String, SavedTable> tables) {}

    private final StateDirectory directory;
    private final Path file;
    private final Run run;
    private final TempFile tempFile;
    private final Map<String, SavedTable> tables = new ConcurrentSkipListMap<>();

    /** What the last runs that used up their time have compared, for each hour of {@code --max-time}. */
    private List<Long> bytesAnHour = List.of();

    private Deadline nextSave = Deadline.after(Duration.ZERO);

    public CoverageStore(Path path, Run run, TempFile tempFile) {
        this.run = run;
        this.tempFile = tempFile;
        JsonBinding.prepare(StoredState.class); // The first save may come when the time is up.
        directory = new StateDirectory(path);
        file = directory.resolve(StateDirectory.COVERAGE);
        try {
            if (Files.exists(file)) {
                SavedCoverage saved = read();
                requireSameWork(saved);
                tables.putAll(saved.tables);
                bytesAnHour = saved.bytesAnHour;
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private SavedCoverage read() {
        try {
            byte[] bytes = Files.readAllBytes(file);
            int version = parse(bytes, StoredVersion.class).version;
            if (version != VERSION) {
                throw directory.unknownVersion(Integer.toString(version));
            }
            StoredState state = parse(bytes, StoredState.class);
            if (!state.checksum.equals(checksum(state.coverage))) {
                throw directory.refusal("is damaged");
            }
            return state.coverage;
        } catch (JacksonException | CharConversionException | IllegalArgumentException e) {
            throw directory.refusal("is damaged");
        } catch (IOException e) {
            throw directory.unreadable(e);
        }
    }

    private static <T> T parse(byte[] bytes, Class<T> record) throws IOException {
        return Optional.ofNullable(JsonBinding.read(Json.parser(new ByteArrayInputStream(bytes)), record))
                .orElseThrow(IllegalArgumentException::new);
    }

    /** The selection may change, since each table has its own identity. That covers a server which hides its own too. */
    private void requireSameWork(SavedCoverage saved) {
        for (Side side : Side.values()) {
            String stored = side == Side.ONE ? saved.side1 : saved.side2;
            String now = run.servers().get(side).identity();
            if (ServerFacts.isIdentified(stored) && ServerFacts.isIdentified(now) && !stored.equals(now)) {
                throw directory
                        .refusal("is from other servers")
                        .detail("Its " + side + " is " + stored + ", and this run's is " + now + ".");
            }
        }
        if (!saved.shard.equals(run.shard().toString())) {
            throw directory
                    .refusal("is from another shard")
                    .detail("Its shard is " + saved.shard + ", and this run's is " + run.shard() + ".")
                    .hint(
                            "Give each shard a directory of its own. To spread the work over nights, --max-time needs no --shard.");
        }
    }

    Optional<SavedTable> table(String name) {
        return Optional.ofNullable(tables.get(name));
    }

    void put(String name, SavedTable table) {
        tables.put(name, table);
    }

    /** Its slices no longer count. Its known differences stay. */
    public void startOver(String name) {
        tables.computeIfPresent(name, (key, table) -> table.outdated());
    }

    /** Forgets the other tables, unless they have known differences or were compared since {@code cutoff}. */
    public void retain(Set<String> selected, long cutoff) {
        tables.entrySet()
                .removeIf(table -> !selected.contains(table.getKey())
                        && table.getValue().known().isEmpty()
                        && table.getValue().slices().stream()
                                .allMatch(slice -> slice.attempts().doneAt() < cutoff));
    }

    /** Takes note of this run, and returns how much a run compares. One that had time to spare gives only a lower bound. */
    public synchronized long bytesEachRun(long compared, Duration maxTime, boolean timeRanOut) {
        double hours =
                (double) maxTime.toMillis() / (double) Duration.ofHours(1).toMillis();
        if (timeRanOut) {
            bytesAnHour = Stream.concat(Stream.of((long) Math.ceil((double) compared / hours)), bytesAnHour.stream())
                    .limit(RUNS_TO_AVERAGE)
                    .toList();
        }
        double average = hours
                * bytesAnHour.stream().mapToLong(Long::longValue).average().orElse(0);
        return Math.max((long) Math.ceil(average), timeRanOut ? 0 : compared);
    }

    /** Writes a new diff file, and returns its name. */
    String write(TableResult differences) {
        String name = "known-" + UUID.randomUUID() + ".jsonl";
        Result result = new Result(run, List.of(differences), List.of(), List.of(), () -> {});
        AtomicFile.write(directory.resolve(name), out -> DiffFile.write(result, false, out), AtomicFile.Flag.DURABLE);
        return name;
    }

    TableResult read(String name) {
        try {
            return DiffFile.read(directory.resolve(name), tempFile).tables().get(0);
        } catch (PgcmpException e) {
            throw directory.refusal("is damaged").detail(e.getMessage());
        }
    }

    public synchronized void saveIfDue() {
        if (nextSave.hasPassed()) {
            save();
        }
    }

    private synchronized void save() {
        Stopwatch stopwatch = Stopwatch.start();
        Pair<String> servers = run.servers().map(Run.Server::identity);
        SavedCoverage saved = new SavedCoverage(
                servers.side1(), servers.side2(), run.shard().toString(), bytesAnHour, new TreeMap<>(tables));
        AtomicFile.write(
                file,
                out -> JsonBinding.writeLine(Json.generator(out, ""), new StoredState(VERSION, checksum(saved), saved)),
                AtomicFile.Flag.DURABLE);
        nextSave = Deadline.after(stopwatch.elapsed().multipliedBy(WORK_PER_SAVE));
    }

    /** Saves, and deletes the diff files that are no longer named. Call when no worker runs. */
    public void finish() {
        save();
        Set<String> named = tables.values().stream()
                .flatMap(table -> table.known().stream())
                .map(SavedTable.KnownFile::name)
                .collect(Collectors.toSet());
        directory.delete(KNOWN.and(name -> !named.contains(name)));
    }

    private static String checksum(SavedCoverage saved) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        JsonBinding.write(Json.generator(bytes, ""), saved);
        return DigestUtils.sha256Hex(bytes.toByteArray());
    }

    @Override
    public void close() {
        directory.close();
    }
}

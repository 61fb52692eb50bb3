package io.pgcmp.internal.audit.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.internal.io.AtomicFile;
import io.pgcmp.internal.report.html.AuditTrend;
import io.pgcmp.internal.report.summary.SummaryFile;
import io.pgcmp.model.Listener;
import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** The history of one task: a directory with a folder for each run, named after its time in UTC. */
public final class RunHistory {
    public static final String SUMMARY = "summary.json";
    public static final String DIFF = "diff.jsonl";
    public static final String PAGE = "report.html";
    public static final String CHANGES = "changes.jsonl";

    /** As many as the page's trend shows before the newest. */
    private static final int MAX_EARLIER_RUNS = 89;

    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final Path directory;
    private final Path folder;

    /** The runs before this one, newest first. */
    private final List<Instant> past;

    /** Makes this run's folder. The caller holds the audit's lock. */
    public RunHistory(Path directory, Instant now) {
        this.directory = directory;
        try {
            AtomicFile.createPrivateDirectory(directory);
            past = list(directory).stream()
                    .flatMap(entry -> time(entry).stream())
                    .sorted(Comparator.reverseOrder())
                    .toList();
            // Names give the order of runs, also of two in one second and after the clock was put back.
            Instant next = past.isEmpty() ? now : past.get(0).plusSeconds(1);
            folder = Files.createDirectory(folder(next.isAfter(now) ? next : now));
        } catch (IOException e) {
            throw PgcmpException.io("make a folder in \"" + directory + "\"", e);
        }
    }

    public Path folder() {
        return folder;
    }

    /** A run that was killed has no summary, and is left out. One that is about to be pruned has no page to lead to. */
    public List<AuditTrend.EarlierRun> earlierRuns(RetentionPolicy keep, Instant now) {
        List<AuditTrend.EarlierRun> runs = new ArrayList<>();
        for (int i = 0; i < past.size() && runs.size() < MAX_EARLIER_RUNS; i++) {
            Path old = folder(past.get(i));
            boolean kept = keep.keeps(i + 1, Duration.between(past.get(i), now));
            SummaryFile.readEarlierRun(old.resolve(SUMMARY), kept ? old.resolve(PAGE) : null)
                    .ifPresent(run -> runs.add(0, run));
        }
        return runs;
    }

    /** The changes of the last run before this one that did not fail as a whole. */
    public Optional<Path> baseline() {
        return past.stream()
                .map(run -> folder(run).resolve(CHANGES))
                .filter(Files::exists)
                .findFirst();
    }

    /** The diff files of earlier runs, newest first, but for those that failed as a whole or were killed before they had one. */
    public Stream<Path> diffs() {
        return past.stream()
                .map(run -> folder(run).resolve(DIFF))
                .filter(diff -> Files.exists(diff) && Files.exists(diff.resolveSibling(CHANGES)));
    }

    /** A secret that keeps the fingerprints in a changes file from giving values away. */
    public String salt() {
        Path file = directory.resolve(".salt");
        if (!Files.exists(file)) {
            AtomicFile.write(
                    file, out -> out.write((UUID.randomUUID() + "\n").getBytes(UTF_8)), AtomicFile.Flag.DURABLE);
        }
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw PgcmpException.io("read \"" + file + "\"", e);
        }
    }

    /** Spares the run that the next one will be compared with. */
    public void prune(RetentionPolicy keep, Instant now, Listener listener) {
        Optional<Path> needed = Files.exists(folder.resolve(CHANGES))
                ? Optional.empty()
                : baseline().map(Path::getParent);
        for (int i = 0; i < past.size(); i++) {
            Path old = folder(past.get(i));
            if (!keep.keeps(i + 1, Duration.between(past.get(i), now)) && !needed.equals(Optional.of(old))) {
                try {
                    remove(old);
                } catch (IOException e) {
                    listener.notice(
                            PgcmpException.io("remove \"" + old + "\"", e).getMessage());
                }
            }
        }
    }

    private static void remove(Path run) throws IOException {
        for (Path file : list(run)) {
            String name = String.valueOf(file.getFileName());
            if ((List.of(SUMMARY, DIFF, PAGE, CHANGES).contains(name) || AtomicFile.isTemporary(name))
                    && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
                Files.delete(file);
            }
        }
        if (list(run).isEmpty()) {
            Files.delete(run);
        }
    }

    private Path folder(Instant run) {
        return directory.resolve(TIME.format(run));
    }

    /** The time of a run, if this is the folder of one. */
    private static Optional<Instant> time(Path entry) {
        String name = String.valueOf(entry.getFileName());
        try {
            return Optional.of(TIME.parse(name, Instant::from))
                    .filter(time ->
                            TIME.format(time).equals(name) && Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS));
        } catch (DateTimeParseException notOurs) {
            return Optional.empty();
        }
    }

    private static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        }
    }
}

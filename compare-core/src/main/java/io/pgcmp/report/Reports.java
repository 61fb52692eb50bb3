package io.pgcmp.report;

import io.pgcmp.model.Format;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Every output of one run. Open it before comparing, then call {@link #write} or {@link #fail}. Thread-safe, so that
 * a shutdown hook may call {@code fail}.
 */
public final class Reports implements AutoCloseable {
    /** The outputs, in the order in which files are written. */
    private enum Kind {
        DIFF,
        SUMMARY;

        Option<Path> option() {
            return switch (this) {
                case DIFF -> Options.OUT;
                case SUMMARY -> Options.SUMMARY;
            };
        }
    }

    private final Instant started = Instant.now();
    private final Map<Kind, Target> targets = new EnumMap<>(Kind.class);
    private final Set<Kind> written = EnumSet.noneOf(Kind.class);
    private final Format format;
    private final boolean keysOnly;

    private Reports(Request request) {
        format = request.get(Options.FORMAT);
        keysOnly = request.get(Options.KEYS_ONLY);
    }

    /**
     * Checks that every output can be written, and removes what an earlier run left there, metrics aside.
     *
     * @throws PgcmpException if one cannot be; the others then record that failure
     */
    public static Reports open(Request request, OutputStream stdout) {
        return open(request, stdout, List.of());
    }

    /** The same for a run that reads files, as {@code merge} does: no output may be one of them. */
    public static Reports open(Request request, OutputStream stdout, List<Path> inputs) {
        Reports reports = new Reports(request);
        List<PgcmpException> refusals = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            try {
                request.find(kind.option()).ifPresent(path -> reports.add(kind, path, stdout, inputs));
            } catch (PgcmpException e) {
                refusals.add(e);
            }
        }
        if (!refusals.isEmpty()) {
            try (reports) {
                reports.fail(refusals.get(0));
                throw refusals.get(0);
            }
        }
        return reports;
    }

    private void add(Kind kind, Path path, OutputStream stdout, List<Path> inputs) {
        Target target = Target.open(path, stdout);
        try {
            checkUnused(kind, target.file(), inputs);
            target.clear();
            targets.put(kind, target);
        } catch (PgcmpException e) {
            target.close();
            throw e;
        }
    }

    private void checkUnused(Kind kind, Path file, List<Path> inputs) {
        for (Map.Entry<Kind, Target> other : targets.entrySet()) {
            if (other.getValue().file().equals(file) && !file.equals(Path.of("/dev/null"))) {
                throw new PgcmpException(
                        other.getKey().option() + " and " + kind.option() + " name the same file \"" + file + "\"");
            }
        }
        for (Path input : inputs) {
            try {
                if (Files.exists(input) && Files.exists(file) && Files.isSameFile(input, file)) {
                    throw new PgcmpException(kind.option() + " would overwrite the input file \"" + input + "\"")
                            .hint("Give " + kind.option() + " another file.");
                }
            } catch (IOException e) {
                throw PgcmpException.io("read \"" + input + "\"", e);
            }
        }
    }

    /**
     * Writes every output.
     *
     * @throws PgcmpException if one cannot be written; the others then record that failure
     */
    public synchronized void write(Result result) {
        try {
            for (Kind kind : order()) {
                written.add(kind);
                target(kind).write(out -> write(kind, result, out));
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            PgcmpException failure = PgcmpException.of(e);
            fail(failure);
            throw failure;
        }
    }

    /** Records a run that failed as a whole, wherever that is still possible. Never throws. */
    public synchronized void fail(PgcmpException error) {
        Failure failure = new Failure(started, Duration.between(started, Instant.now()), error.describe());
        for (Kind kind : order()) {
            Target target = target(kind);
            try {
                if (written.add(kind) || !target.inPlace()) {
                    // First, so that no verdict stays even if the disk is full.
                    target.clear();
                    target.write(out -> write(kind, failure, out));
                }
            } catch (RuntimeException e) {
                error.addSuppressed(e);
            }
        }
    }

    /** Files first, which a failure can take back. Of the rest, the diff goes last. */
    private List<Kind> order() {
        List<Kind> files = new ArrayList<>();
        List<Kind> streams = new ArrayList<>();
        targets.forEach((kind, target) -> {
            if (target.inPlace()) {
                streams.add(0, kind);
            } else {
                files.add(kind);
            }
        });
        files.addAll(streams);
        return files;
    }

    private Target target(Kind kind) {
        return Objects.requireNonNull(targets.get(kind));
    }

    private void write(Kind kind, Result result, OutputStream out) throws IOException {
        if (kind == Kind.SUMMARY) {
            Summary.write(result, out);
        } else if (format == Format.JSONL) {
            DiffFile.write(result, keysOnly, out);
        } else {
            TextDiff.write(result, keysOnly, out);
        }
    }

    private void write(Kind kind, Failure failure, OutputStream out) throws IOException {
        if (kind == Kind.SUMMARY) {
            Summary.write(failure, out);
        } else if (format == Format.JSONL) {
            new DiffWriter(out, keysOnly).failure(failure);
        } else {
            TextDiff.write(failure, out);
        }
    }

    @Override
    public synchronized void close() {
        targets.values().forEach(Target::close);
    }
}

package io.pgcmp.internal.report;

import io.pgcmp.internal.io.AtomicFile;
import io.pgcmp.internal.io.OutputTarget;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The targets of one run, handled so that a failure leaves none of them saying {@code match}. */
final class OutputPaths implements AutoCloseable {
    private static final Path NOWHERE = Path.of("/dev/null");

    /** In the order in which files are written. */
    enum Kind {
        DIFF,
        SUMMARY,
        PAGE,
        METRICS;

        Option<Path> option() {
            return switch (this) {
                case DIFF -> Options.OUT;
                case SUMMARY -> Options.SUMMARY;
                case PAGE -> Options.HTML;
                case METRICS -> Options.METRICS;
            };
        }
    }

    /** What goes into each output. */
    interface Contents {
        void write(Kind kind, OutputTarget target, OutputStream out) throws IOException;
    }

    private record Output(Kind kind, OutputTarget target) {
        boolean discarded() {
            return target.file().equals(NOWHERE);
        }

        /** Whether someone may have read what was written. */
        boolean irrevocable() {
            return target.inPlace() && !discarded();
        }
    }

    /** Files come first, since a failure can take them back. Of the rest, the diff comes last. */
    private final List<Output> outputs = new ArrayList<>();

    private final Set<Kind> written = EnumSet.noneOf(Kind.class);

    /** Goes on after a refusal, so that an earlier run's files are gone from the other targets. */
    List<PgcmpException> open(Request request, OutputStream stdout, List<Path> inputs) {
        List<PgcmpException> refusals = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            try {
                request.find(kind.option()).ifPresent(path -> add(kind, OutputTarget.locate(path, stdout), inputs));
            } catch (PgcmpException e) {
                refusals.add(e);
            }
        }
        return refusals;
    }

    private void add(Kind kind, OutputTarget target, List<Path> inputs) {
        try {
            checkUnused(kind, target.file(), inputs);
            if (kind != Kind.METRICS) {
                target.clear();
            }
            target.probe();
        } catch (PgcmpException e) {
            target.close();
            throw e;
        }
        int files = (int) outputs.stream().filter(each -> !each.irrevocable()).count();
        outputs.add(files, new Output(kind, target));
    }

    private void checkUnused(Kind kind, Path file, List<Path> inputs) {
        for (Output other : outputs) {
            if (other.target.file().equals(file) && !other.discarded()) {
                throw new PgcmpException(
                        other.kind.option() + " and " + kind.option() + " name the same file \"" + file + "\"");
            }
        }
        for (Path input : inputs) {
            try {
                boolean same = AtomicFile.real(input).equals(file)
                        || (Files.exists(input) && Files.exists(file) && Files.isSameFile(input, file));
                if (same && !file.equals(NOWHERE)) {
                    throw new PgcmpException(kind.option() + " would overwrite \"" + input + "\", which the run needs")
                            .hint("Give " + kind.option() + " another file.");
                }
            } catch (IOException e) {
                throw PgcmpException.io("read \"" + input + "\"", e);
            }
        }
    }

    Optional<OutputTarget> find(Kind kind) {
        return outputs.stream()
                .filter(each -> each.kind == kind)
                .map(Output::target)
                .findAny();
    }

    /** Writes each output, and stops at the first that fails. */
    void write(Contents contents) {
        outputs.forEach(output -> write(output, contents));
    }

    /** Writes each output that can still be written, after {@code error}. A pipe is never written twice. */
    void overwrite(PgcmpException error, Contents contents) {
        // An interrupt is a likely cause of the error, and would close every file as soon as it is opened.
        boolean interrupted = Thread.interrupted();
        for (Output output : outputs) {
            boolean ours = written.contains(output.kind);
            if (!(ours && output.irrevocable()) && !attempt(() -> write(output, contents), error) && ours) {
                attempt(output.target::clear, error);
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static boolean attempt(Runnable action, PgcmpException error) {
        try {
            action.run();
            return true;
        } catch (RuntimeException e) {
            error.addSuppressed(e);
            return false;
        }
    }

    private void write(Output output, Contents contents) {
        if (output.irrevocable()) {
            written.add(output.kind);
        }
        AtomicFile.Content content = out -> contents.write(output.kind, output.target, out);
        if (output.kind == Kind.METRICS) {
            // It holds no values, and node_exporter runs as another user.
            output.target.write(content, AtomicFile.Flag.PUBLIC);
        } else {
            output.target.write(content);
        }
        written.add(output.kind);
    }

    @Override
    public void close() {
        outputs.forEach(output -> output.target.close());
    }
}

package io.pgcmp.audit;

import static java.util.Objects.requireNonNull;

import io.pgcmp.model.Counts;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Status;
import io.pgcmp.report.Target;
import io.pgcmp.run.Comparison;
import io.pgcmp.run.Survey;
import io.pgcmp.spool.Scratch;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What {@code --check} does for one task: all that a run would do before it reads a row, leaving no file behind. */
final class Preflight {
    private Preflight() {}

    static Outcome of(Task task, Fleet fleet) {
        try (Scratch scratch = new Scratch()) {
            checkCanMake(fleet.config().history().resolve(task.name()));
            task.options().find(Options.STATE).ifPresent(Preflight::checkCanMake);
            Stream.of(Options.OUT, Options.SUMMARY, Options.HTML)
                    .filter(task.options()::has)
                    .forEach(option -> checkCanWrite(task.options().get(option)));
            fleet.gauges().file(task).ifPresent(Preflight::checkCanWrite);
            Survey survey = Comparison.open(fleet.request(task), fleet.listener(task), scratch, Comparison::survey);
            List<String> errors = survey.decided().stream()
                    .flatMap(table -> table.namedError().stream())
                    .toList();
            Status status = errors.isEmpty() ? Status.MATCH : Status.ERROR;
            int tables = survey.plans().size() + survey.decided().size();
            return new Outcome(task.audit(), task.replica(), status, tables, Counts.ZERO, 0, errors, null, null);
        } catch (PgcmpException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw e;
            }
            return Outcome.failed(task, e, null);
        }
    }

    static void checkCanWrite(Path file) {
        if (!Target.isInPlace(file)) {
            Target.open(file, OutputStream.nullOutputStream()).close();
        }
    }

    private static void checkCanMake(Path directory) {
        Path existing = directory.toAbsolutePath();
        while (!Files.exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
            throw new PgcmpException("could not write in \"" + directory + "\"")
                    .detail("\"" + existing + "\" is not a directory that this user may write to.");
        }
    }
}

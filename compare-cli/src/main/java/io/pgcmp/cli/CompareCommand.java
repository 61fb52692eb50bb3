package io.pgcmp.cli;

import io.pgcmp.Pgcmp;
import io.pgcmp.model.Explained;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** {@code pgcmp compare}. */
final class CompareCommand extends Command {
    static final List<Option<Path>> FILES = List.of(Options.OUT, Options.SUMMARY, Options.HTML, Options.METRICS);

    CompareCommand() {
        super("compare", "", "Tell whether side 2 holds the same rows as side 1, and which differ.");
    }

    @Override
    List<Option<?>> options() {
        List<Option<?>> options = new ArrayList<>(Options.CONNECTION);
        options.addAll(Options.SELECTION);
        options.addAll(Options.WITH_DEFINITIONS);
        options.addAll(Options.WORK);
        options.addAll(Options.OUTPUT);
        options.add(Options.FROM);
        options.add(Options.EXPLAIN);
        return options;
    }

    @Override
    int run(Request request, List<String> operands, Console console) {
        if (request.get(Options.EXPLAIN)) {
            Explained plan = Pgcmp.explain(request);
            console.deliver(plan.lines());
            return plan.complete() ? 0 : Status.ERROR.exitCode();
        }
        console.keepClearOf(request, FILES);
        try (Result result =
                Pgcmp.compareAndReport(withTimeLeft(request, console.elapsed()), console, console.stdout())) {
            return new ResultPrinter(console, request).show(result);
        }
    }

    /** Starting the program is part of {@code --max-time}. */
    private static Request withTimeLeft(Request request, Duration spent) {
        return request.find(Options.MAX_TIME)
                .map(time -> Math.max(1, time.minus(spent).toMillis()) + "ms")
                .map(left -> request.without(Options.MAX_TIME).with(Options.MAX_TIME, left))
                .orElse(request);
    }

    @Override
    void refused(Request partial, List<String> operands, PgcmpException failure, Console console) {
        if (!partial.get(Options.EXPLAIN) && hasEarlierOutput(partial)) {
            Pgcmp.recordFailure(partial, partial.all(Options.FROM), failure, console.stdout());
        }
    }

    /** A scheduled run with a mistyped option must not leave yesterday's {@code match} standing. */
    static boolean hasEarlierOutput(Request partial) {
        return FILES.stream().flatMap(file -> partial.find(file).stream()).anyMatch(Files::isRegularFile);
    }
}

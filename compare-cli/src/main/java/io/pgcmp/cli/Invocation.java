package io.pgcmp.cli;

import io.pgcmp.Display;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Explained;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.repair.RepairOptions;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A command with its arguments: calls the library, and has the outcome printed. */
record Invocation(Command command, Request request, List<String> operands, Console console) {
    /** Returns the exit code. */
    int run() {
        if (request.get(Options.EXPLAIN)) {
            Explained plan = Pgcmp.explain(request);
            console.deliver(plan.lines());
            return plan.complete() ? 0 : Status.ERROR.exitCode();
        }
        if (outputs(request).anyMatch(Display::isStandardOutput)) {
            console.keepOffStdout();
        }
        OutputStream stdout = console.stdout();
        return switch (command) {
            case COMPARE -> show(Pgcmp.compareAndReport(withTimeLeft(), console, stdout), request);
            case CUTOVER -> show(Pgcmp.cutover(request, console, stdout), request);
            case SCHEMA -> show(Pgcmp.schema(request, console, stdout), request);
            case WATCH -> show(Pgcmp.watch(request, new WatchPrinter(console, request), stdout), withOut("-"));
            case REPAIR -> RepairCommands.repair(request, console);
            case UNDO -> RepairCommands.undo(request, operands, console);
            case AUDIT -> AuditCommand.run(request, operands, console);
            case MERGE -> show(Pgcmp.merge(inputs(), request, stdout), request);
        };
    }

    /**
     * Records that some arguments were refused, in the outputs that the others name. A scheduled run with a mistyped
     * option must not leave yesterday's {@code match} or go standing.
     */
    void recordRefusal(PgcmpException failure) {
        if (command == Command.UNDO || request.get(Options.EXPLAIN)) {
            return;
        }
        if (command == Command.AUDIT) {
            Pgcmp.recordAuditFailure(request, failure, console.stdout());
        } else if (command == Command.REPAIR) {
            if (hasEarlierOutput(request.get(RepairOptions.APPLY) ? request : withOut(RepairOptions.DEFAULT_SCRIPT))) {
                Pgcmp.recordRepairFailure(request, failure, console.stdout());
            }
        } else {
            // These two write no diff file by default.
            Request outputs = command == Command.WATCH || command == Command.SCHEMA ? withOut("/dev/null") : request;
            if (hasEarlierOutput(outputs)) {
                Pgcmp.recordFailure(outputs, inputs(), failure, console.stdout());
            }
        }
    }

    private int show(Result result, Request shown) {
        try (result) {
            return command == Command.CUTOVER
                    ? new CutoverPrinter(console, shown).show(result)
                    : new ResultPrinter(console, shown).show(result);
        }
    }

    /** Starting the program is part of {@code --max-time}. */
    private Request withTimeLeft() {
        return request.find(Options.MAX_TIME)
                .map(time -> Math.max(1, time.minus(console.elapsed()).toMillis()) + "ms")
                .map(left -> request.with(Options.MAX_TIME, left))
                .orElse(request);
    }

    /** The request with another default for {@code --out}. */
    private Request withOut(String fallback) {
        return request.has(Options.OUT) ? request : request.with(Options.OUT, fallback);
    }

    /** The diff files that the command reads. */
    private List<Path> inputs() {
        return command == Command.MERGE ? operands.stream().map(Path::of).toList() : request.all(Options.FROM);
    }

    private static boolean hasEarlierOutput(Request request) {
        return outputs(request).anyMatch(Files::isRegularFile);
    }

    private static Stream<Path> outputs(Request request) {
        return Stream.of(Options.OUT, Options.SUMMARY, Options.HTML, Options.METRICS)
                .flatMap(option -> request.find(option).stream());
    }
}

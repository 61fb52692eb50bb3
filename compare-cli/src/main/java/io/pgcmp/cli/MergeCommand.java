package io.pgcmp.cli;

import io.pgcmp.Pgcmp;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import java.nio.file.Path;
import java.util.List;

/** {@code pgcmp merge}. */
final class MergeCommand extends Command {
    MergeCommand() {
        super("merge", "FILE...", "Join the jsonl diff files of all shards into the result of one run.");
    }

    @Override
    List<Option<?>> options() {
        return Options.OUTPUT;
    }

    @Override
    int run(Request request, List<String> operands, Console console) {
        console.keepClearOf(request, CompareCommand.FILES);
        try (Result result = Pgcmp.merge(paths(operands), request, console.stdout())) {
            return new ResultPrinter(console, request).show(result);
        }
    }

    @Override
    void refused(Request partial, List<String> operands, PgcmpException failure, Console console) {
        if (CompareCommand.hasEarlierOutput(partial)) {
            Pgcmp.recordFailure(partial, paths(operands), failure, console.stdout());
        }
    }

    private static List<Path> paths(List<String> operands) {
        return operands.stream().map(Path::of).toList();
    }
}

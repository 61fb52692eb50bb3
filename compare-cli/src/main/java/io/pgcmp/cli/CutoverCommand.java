package io.pgcmp.cli;

import io.pgcmp.Pgcmp;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import java.util.ArrayList;
import java.util.List;

/** {@code pgcmp cutover}. */
final class CutoverCommand extends Command {
    CutoverCommand() {
        super("cutover", "", "Tell whether the application may switch to side 2: go or no-go.");
    }

    @Override
    List<Option<?>> options() {
        List<Option<?>> options = new ArrayList<>(Options.CONNECTION);
        options.addAll(Options.CUTOVER);
        options.addAll(Options.OUTPUT);
        return options;
    }

    @Override
    int run(Request request, List<String> operands, Console console) {
        console.keepClearOf(request, CompareCommand.FILES);
        try (Result result = Pgcmp.cutover(request, console, console.stdout())) {
            return new CutoverPrinter(console, request).show(result);
        }
    }

    /** A mistyped option must not leave an earlier go standing. */
    @Override
    void refused(Request partial, List<String> operands, PgcmpException failure, Console console) {
        if (CompareCommand.hasEarlierOutput(partial)) {
            Pgcmp.recordFailure(partial, List.of(), failure, console.stdout());
        }
    }
}

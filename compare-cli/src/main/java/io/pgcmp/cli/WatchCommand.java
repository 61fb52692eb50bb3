package io.pgcmp.cli;

import io.pgcmp.Pgcmp;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import java.util.ArrayList;
import java.util.List;

/** {@code pgcmp watch}. */
final class WatchCommand extends Command {
    WatchCommand() {
        super("watch", "", "Compare once, then follow both sides' changes and keep the result true, until stopped.");
    }

    @Override
    List<Option<?>> options() {
        List<Option<?>> options = new ArrayList<>(Options.CONNECTION);
        options.addAll(Options.SELECTION);
        options.addAll(Options.WORK);
        options.add(Options.MAX_SLOT_WAL);
        options.addAll(Options.OUTPUT);
        options.removeAll(Options.NOT_WATCHED);
        return options;
    }

    @Override
    int run(Request request, List<String> operands, Console console) {
        console.keepClearOf(request, CompareCommand.FILES);
        try (Result last =
                Pgcmp.watch(request, new WatchPrinter(console, request.get(Options.KEYS_ONLY)), console.stdout())) {
            return new ResultPrinter(console, request.has(Options.OUT) ? request : request.with(Options.OUT, "-"))
                    .show(last);
        }
    }

    @Override
    void refused(Request partial, List<String> operands, PgcmpException failure, Console console) {
        Request outputs = partial.has(Options.OUT) ? partial : partial.with(Options.OUT, "/dev/null");
        if (CompareCommand.hasEarlierOutput(outputs)) {
            Pgcmp.recordFailure(outputs, List.of(), failure, console.stdout());
        }
    }
}

package io.pgcmp.cli;

import io.pgcmp.Pgcmp;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** {@code pgcmp schema}. */
final class SchemaCommand extends Command {
    private static final List<Option<Path>> FILES = List.of(Options.SUMMARY, Options.HTML, Options.METRICS);

    SchemaCommand() {
        super("schema", "", "Tell whether side 2 has the same definitions as side 1, and which differ.");
    }

    @Override
    List<Option<?>> options() {
        List<Option<?>> options = new ArrayList<>(Options.CONNECTION);
        options.addAll(List.of(
                Options.SCHEMA,
                Options.EXCLUDE_TABLE,
                Options.IGNORE,
                Options.MAP,
                Options.LOCK_TIMEOUT,
                Options.NET_TIMEOUT));
        options.addAll(FILES);
        return options;
    }

    @Override
    int run(Request request, List<String> operands, Console console) {
        console.keepClearOf(request, FILES);
        try (Result result = Pgcmp.schema(request, console, console.stdout())) {
            return new ResultPrinter(console, request).show(result);
        }
    }

    @Override
    void refused(Request partial, List<String> operands, PgcmpException failure, Console console) {
        if (FILES.stream().flatMap(file -> partial.find(file).stream()).anyMatch(Files::isRegularFile)) {
            Pgcmp.recordSchemaFailure(partial, failure, console.stdout());
        }
    }
}

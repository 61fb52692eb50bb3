package io.pgcmp.cli;

import io.pgcmp.Pgcmp;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Repaired;
import io.pgcmp.repair.Written;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** {@code pgcmp repair}. */
final class RepairCommand extends Command {
    private static final int MAX_TABLES = 50;

    RepairCommand() {
        super("repair", "", "Write a script that repairs side 2; with --apply, repair it and keep a journal.");
    }

    @Override
    List<Option<?>> options() {
        List<Option<?>> options = new ArrayList<>(List.of(
                RepairOptions.APPLY,
                RepairOptions.DELETE,
                RepairOptions.JOURNAL,
                RepairOptions.UNBLOCK,
                RepairOptions.SEQUENCE_MARGIN));
        options.addAll(new CompareCommand().options());
        options.removeAll(List.of(Options.MAX_TIME, Options.MAX_AGE));
        options.set(options.indexOf(Options.OUT), RepairOptions.OUT);
        return options;
    }

    @Override
    int run(Request request, List<String> operands, Console console) {
        if (request.get(Options.EXPLAIN)) {
            return new CompareCommand().run(request, operands, console);
        }
        console.keepClearOf(request, CompareCommand.FILES);
        boolean apply = request.get(RepairOptions.APPLY);
        try (Repaired repaired = Pgcmp.repair(request, console, console.stdout())) {
            // The verdict names the diff file for the rows that it does not show, unless that is standard output.
            Request shown = apply && request.has(Options.OUT) ? request : request.with(Options.OUT, "-");
            ResultPrinter printer = new ResultPrinter(console, shown);
            printer.details(repaired.remaining());
            console.paragraph();
            show(apply ? "repaired" : "the script would repair", repaired.written(), console);
            Path file = repaired.file();
            if (!apply) {
                console.sayWrapped(
                        "",
                        "nothing was changed; " + (String.valueOf(file).equals("-") ? "" : "read " + file + " and ")
                                + "run the script with psql, or add --apply");
            } else if (file != null && !repaired.written().isEmpty()) {
                console.say("to take it back: pgcmp undo --dsn2 DSN --apply " + file);
            }
            printer.verdict(repaired.remaining());
            Status status = repaired.remaining().status();
            return (status == Status.INCONCLUSIVE ? Status.DIFFERENT : status).exitCode();
        }
    }

    @Override
    void refused(Request partial, List<String> operands, PgcmpException failure, Console console) {
        Request named = partial.get(RepairOptions.APPLY) || partial.has(Options.OUT)
                ? partial
                : partial.with(Options.OUT, RepairOptions.DEFAULT_SCRIPT);
        if (!partial.get(Options.EXPLAIN) && CompareCommand.hasEarlierOutput(named)) {
            Pgcmp.recordRepairFailure(partial, failure, console.stdout());
        }
    }

    /** Says the total, and then each table's share. */
    static void show(String verb, Map<String, Written> tables, Console console) {
        console.say(verb + ": " + words(tables.values().stream().reduce(Written.NONE, Written::plus)));
        tables.entrySet().stream()
                .limit(tables.size() > 1 ? MAX_TABLES : 0)
                .forEach(table -> console.say("  " + table.getKey() + ": " + words(table.getValue())));
        if (tables.size() > MAX_TABLES) {
            console.say("  and " + ResultPrinter.number(tables.size() - MAX_TABLES) + " more tables");
        }
    }

    private static String words(Written rows) {
        return rows.total() == 0
                ? "nothing"
                : ResultPrinter.number(rows.updated()) + " updated, " + ResultPrinter.number(rows.inserted())
                        + " inserted, " + ResultPrinter.number(rows.deleted()) + " deleted";
    }
}

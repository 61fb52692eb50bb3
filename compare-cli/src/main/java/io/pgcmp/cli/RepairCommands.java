package io.pgcmp.cli;

import static io.pgcmp.Display.number;

import io.pgcmp.Pgcmp;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Repaired;
import io.pgcmp.repair.Undone;
import io.pgcmp.repair.Written;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** {@code pgcmp repair} and {@code pgcmp undo}. Each returns its exit code. */
final class RepairCommands {
    private static final int MAX_TABLES = 50;

    private RepairCommands() {}

    static int repair(Request request, Console console) {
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
                String read = String.valueOf(file).equals("-") ? "" : "read " + file + " and ";
                console.sayWrapped("", "nothing was changed; " + read + "run the script with psql, or add --apply");
            } else if (file != null && !repaired.written().isEmpty()) {
                console.say("to take it back: pgcmp undo --dsn2 DSN --apply " + file);
            }
            printer.verdict(repaired.remaining());
            Status status = repaired.remaining().status();
            return (status == Status.INCONCLUSIVE ? Status.DIFFERENT : status).exitCode();
        }
    }

    static int undo(Request request, List<String> journals, Console console) {
        if (journals.size() != 1) {
            throw new PgcmpException("undo takes one journal")
                    .hint("Undo several repairs one by one, the latest first.");
        }
        boolean apply = request.get(RepairOptions.APPLY);
        Undone undone = Pgcmp.undo(Path.of(journals.get(0)), request, console);
        show(apply ? "undone" : "to undo", undone.written(), console);
        boolean pending = !apply && !undone.written().isEmpty();
        if (undone.leftAlone() > 0) {
            console.say("left alone: " + number(undone.leftAlone()));
        }
        if (pending) {
            console.say("nothing was changed; add --apply");
        }
        return (pending || undone.leftAlone() > 0 ? Status.DIFFERENT : Status.MATCH).exitCode();
    }

    /** Says the total, and then each table's share. */
    private static void show(String verb, Map<String, Written> tables, Console console) {
        console.say(verb + ": " + words(tables.values().stream().reduce(Written.NONE, Written::plus)));
        tables.entrySet().stream()
                .limit(tables.size() > 1 ? MAX_TABLES : 0)
                .forEach(table -> console.say("  " + table.getKey() + ": " + words(table.getValue())));
        if (tables.size() > MAX_TABLES) {
            console.say("  and " + number(tables.size() - MAX_TABLES) + " more tables");
        }
    }

    private static String words(Written rows) {
        return rows.total() == 0
                ? "nothing"
                : number(rows.updated()) + " updated, " + number(rows.inserted()) + " inserted, "
                        + number(rows.deleted()) + " deleted";
    }
}

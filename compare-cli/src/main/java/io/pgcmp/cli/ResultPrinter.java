package io.pgcmp.cli;

import io.pgcmp.Display;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/** Shows a result on the terminal: the verdict, the counts, the first few differences, and a table of the tables. */
final class ResultPrinter {
    private static final int MAX_DIFFERENCES = 10;
    private static final int MAX_DIFFERENCES_OF_MANY = 3;
    private static final int MAX_TABLES = 50;
    private static final int MAX_NOTES = 20;

    private final Console console;
    private final Request request;
    private final Set<String> shownRemedies = new HashSet<>();

    ResultPrinter(Console console, Request request) {
        this.console = console;
        this.request = request;
    }

    /** Returns the exit code. */
    int show(Result result) {
        List<TableResult> tables = result.tables();
        tables.forEach(table -> table.namedError().ifPresent(console::error));
        console.say(headline(result));
        tables.stream()
                .filter(table -> !table.findings().isEmpty()
                        || table.differences().iterator().hasNext())
                .limit(MAX_TABLES)
                .forEach(table -> differences(table, tables.size() == 1 ? MAX_DIFFERENCES : MAX_DIFFERENCES_OF_MANY));
        catalogFindings(result.catalogFindings());
        notes(result);
        if (tables.size() > 1) {
            console.say("");
            table(tables);
        }
        return result.status().exitCode();
    }

    private String headline(Result result) {
        Counts counts = result.counts();
        long schema = result.findings().stream()
                .filter(finding -> finding.severity() == Finding.Severity.BLOCKER
                        && !finding.kind().isListedAsRows())
                .count();
        long failed =
                result.tables().stream().filter(table -> table.error() != null).count();
        StringJoiner found = differenceCounts(counts, schema);
        count(found, failed, failed == 1 ? "table not compared" : "tables not compared");
        Shard shard = result.run().shard();
        return result.status() + ": " + (found.length() == 0 ? "" : found + "; ") + number(counts.rows1())
                + (counts.rows1() == 1 ? " row" : " rows")
                + " on side 1 and " + number(counts.rows2())
                + " on side 2" + (shard.count() > 1 ? ", shard " + shard : "") + ", in "
                + Display.time(result.run().elapsed());
    }

    static StringJoiner differenceCounts(Counts counts, long schema) {
        StringJoiner found = new StringJoiner(", ");
        count(found, counts.changed(), "changed");
        count(found, counts.missing(), "missing");
        count(found, counts.extra(), "extra");
        count(found, counts.unsettled(), "unsettled");
        count(found, schema, "in the schema");
        return found;
    }

    static void count(StringJoiner found, long number, String what) {
        if (number > 0) {
            found.add(number(number) + " " + what);
        }
    }

    private void differences(TableResult table, int maxShown) {
        console.say("");
        console.say(table.table());
        table.findings().forEach(finding -> finding(finding, table.table()));
        long total = table.counts().confirmed() + table.counts().unsettled();
        Iterator<Difference> rest = table.differences().iterator();
        for (int i = 0; i < maxShown && rest.hasNext(); i++) {
            console.say("  " + Display.difference(table.layout(), rest.next(), request.get(Options.KEYS_ONLY)));
        }
        if (total > maxShown) {
            String file = request.get(Options.OUT).toString();
            console.say("  and " + number(total - maxShown) + " more" + (file.equals("-") ? "" : ", in " + file));
        }
    }

    /** Those that were shown as rows add only their remedies. */
    private void catalogFindings(List<Finding> findings) {
        for (Finding finding : findings) {
            if (finding.kind().isListedAsRows()) {
                newRemedy(finding).ifPresent(remedy -> {
                    console.say("");
                    console.say("remedy: " + remedy);
                });
            } else {
                console.say("");
                console.say(finding.object());
                finding(finding, finding.object());
            }
        }
    }

    private void finding(Finding finding, String heading) {
        String label = finding.severity() == Finding.Severity.BLOCKER
                ? "schema"
                : finding.severity().toString();
        String object = finding.object().equals(heading) ? "" : finding.object() + ": ";
        console.say("  %-10s %s%s".formatted(label, object, finding.detail()));
        newRemedy(finding).ifPresent(remedy -> console.say("  remedy     " + remedy));
    }

    /** A remedy that many findings share is said once. */
    private Optional<String> newRemedy(Finding finding) {
        return Optional.ofNullable(finding.remedy()).filter(shownRemedies::add);
    }

    /** A note that many tables share is said once. */
    private void notes(Result result) {
        Map<String, List<String>> tablesByNote = new LinkedHashMap<>();
        for (TableResult table : result.tables()) {
            for (String note : table.notes()) {
                tablesByNote.computeIfAbsent(note, text -> new ArrayList<>()).add(table.table());
            }
        }
        List<String> notes = new ArrayList<>(result.notes());
        tablesByNote.forEach((note, tables) -> {
            String others = tables.size() > 1 ? " and " + (tables.size() - 1) + " more" : "";
            notes.add(result.tables().size() == 1 ? note : tables.get(0) + others + ": " + note);
        });
        if (!notes.isEmpty()) {
            console.say("");
        }
        notes.stream().limit(MAX_NOTES).forEach(note -> console.say("note: " + note));
        if (notes.size() > MAX_NOTES) {
            console.say("note: " + (notes.size() - MAX_NOTES) + " more notes are in the --summary file");
        }
    }

    /** Of very many tables, those that match are only counted. */
    private void table(List<TableResult> tables) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("table", "status", "rows 1", "rows 2", "changed", "missing", "extra", "unsettled"));
        Counts matching = Counts.ZERO;
        int unlisted = 0;
        for (TableResult table : tables) {
            if (tables.size() <= MAX_TABLES || table.status() != Status.MATCH) {
                rows.add(row(Display.printable(table.table()), table.status(), table.counts()));
            } else {
                matching = matching.plus(table.counts());
                unlisted++;
            }
        }
        if (unlisted > 0) {
            rows.add(row(number(unlisted) + " tables", Status.MATCH, matching));
        }
        StringJoiner format = new StringJoiner("  ");
        for (int column = 0; column < rows.get(0).size(); column++) {
            int width = 0;
            for (List<String> row : rows) {
                width = Math.max(width, row.get(column).length());
            }
            format.add((column < 2 ? "%-" : "%") + width + "s");
        }
        rows.forEach(row -> console.say(String.format(format.toString(), row.toArray())));
    }

    private static List<String> row(String name, Status status, Counts counts) {
        return List.of(
                name,
                status.toString(),
                number(counts.rows1()),
                number(counts.rows2()),
                number(counts.changed()),
                number(counts.missing()),
                number(counts.extra()),
                number(counts.unsettled()));
    }

    static String number(long number) {
        return Long.toString(number).replaceAll("\\B(?=(\\d{3})+$)", ",");
    }
}

package io.pgcmp.cli;

import static io.pgcmp.Display.number;

import io.pgcmp.Display;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Narrowing;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;

/**
 * Shows a result on the terminal. Only what needs attention is listed, and the more a line matters the later it comes,
 * since the first ones scroll away: rows and findings, notes, the tables that do not match, causes, and the verdict.
 */
final class ResultPrinter {
    private static final int MAX_DIFFERENCES = 10;
    private static final int MAX_DIFFERENCES_OF_MANY = 3;
    private static final int MAX_TABLES = 50;
    private static final int MAX_NAME_WIDTH = 40;

    private final Console console;
    private final Request request;
    private final FindingPrinter findings;

    ResultPrinter(Console console, Request request) {
        this.console = console;
        this.request = request;
        findings = new FindingPrinter(console);
    }

    /** Returns the exit code. */
    int show(Result result) {
        details(result);
        return verdict(result);
    }

    /** All but the verdict, for a command that has more to say before it, or a verdict of its own. */
    void details(Result result) {
        List<TableResult> tables = result.tables();
        List<TableResult> listed = tables.stream()
                .filter(table -> !table.findings().isEmpty() || table.counts().listed() > 0)
                .toList();
        listed.stream()
                .limit(MAX_TABLES)
                .forEach(table -> differences(table, listed.size() == 1 ? MAX_DIFFERENCES : MAX_DIFFERENCES_OF_MANY));
        findings.show(result.catalogFindings());
        NotePrinter notes = new NotePrinter(console, result);
        console.paragraph();
        notes.notes();
        console.paragraph();
        overview(tables.stream().filter(table -> table.status() != Status.MATCH).toList());
        console.paragraph();
        tables.forEach(table -> table.namedError().ifPresent(console::error));
        result.causes().stream()
                .filter(sum -> sum.cause() != null || sum.replicated() || sum.firstCommit() != null)
                .forEach(sum -> console.sayWrapped("cause: ", Display.cause(sum)));
        notes.scope(Narrowing.of(result));
        long compared = tables.stream().filter(table -> table.error() == null).count();
        if (compared > 0) {
            size(result, compared);
        }
    }

    /** The last line, which starts with the status. Returns the exit code. */
    int verdict(Result result) {
        List<Finding> all = result.findings();
        List<TableResult> tables = result.tables();
        long failed = tables.stream().filter(table -> table.error() != null).count();
        long partial = tables.stream().filter(ResultPrinter::isPartial).count();
        StringJoiner found = differenceCounts(result.counts(), count(all, Finding.Severity.BLOCKER));
        count(found, count(all, Finding.Severity.UNDECIDED), "undecided");
        count(found, partial, partial == 1 ? "table not compared in full" : "tables not compared in full");
        count(found, failed, failed == 1 ? "table not compared" : "tables not compared");
        found.setEmptyValue("not everything has been compared yet");
        String words = result.status() == Status.MATCH ? "no difference" + reservation(result) : found.toString();
        console.sayWrapped(result.status() + ": ", words);
        return result.status().exitCode();
    }

    /** A match must not read as more than it is. */
    private static String reservation(Result result) {
        List<Narrowing.Reason> kinds =
                Narrowing.of(result).stream().map(Narrowing::kind).toList();
        long empty =
                kinds.stream().filter(Narrowing.Reason.EMPTY_FILTER::equals).count();
        if (empty > 0) {
            return empty == result.tables().size()
                    ? ", but NO ROW was compared: the filter selects none"
                    : ", but the filter selects NO ROW of " + counted(empty, "table");
        }
        List<String> leftOut = kinds.stream()
                .sorted()
                .map(kind -> switch (kind) {
                    case FILTER, EMPTY_FILTER, EXTRA_IGNORED, LISTED_ROWS_ONLY -> "rows";
                    case EXCLUDED_COLUMNS -> "columns";
                    case EXCLUDED_TABLES -> "tables";
                    case EXCLUDED_KINDS -> "definitions";
                })
                .distinct()
                .toList();
        String nouns = String.join(", ", leftOut).replaceFirst(", (\\w+)$", " and $1");
        Shard shard = result.run().shard();
        return (shard.count() > 1 ? " in shard " + shard : "")
                + (nouns.isEmpty() ? "" : ", but some " + nouns + " were left out");
    }

    private void size(Result result, long tables) {
        Counts counts = result.counts();
        Shard shard = result.run().shard();
        boolean explainedByScope = Narrowing.of(result).stream()
                .map(Narrowing::kind)
                .anyMatch(kind -> kind == Narrowing.Reason.EXTRA_IGNORED || kind == Narrowing.Reason.LISTED_ROWS_ONLY);
        if (result.status() == Status.MATCH && counts.rows1() != counts.rows2() && !explainedByScope) {
            console.sayWrapped(
                    "note: ",
                    result.coverage().isPresent()
                            ? "the row counts differ because each slice counts as it was last compared"
                            : "the row counts differ because rows were still being replicated during the scan; each was checked again, and none differs");
        }
        console.sayWrapped(
                "compared: ",
                (shard.count() > 1 ? "shard " + shard + " of " : "")
                        + counted(tables, "table") + ", " + counted(counts.rows1(), "row")
                        + " on side 1 and " + number(counts.rows2()) + " on side 2, in "
                        + Display.time(result.run().elapsed()));
    }

    private void differences(TableResult table, int maxShown) {
        console.paragraph();
        console.say(table.table());
        table.findings().forEach(finding -> findings.show(finding, table.table()));
        rows("  ", table, maxShown);
        if (table.counts().listed() > maxShown) {
            String file = request.get(Options.OUT).toString();
            String where = file.equals("-") ? "" : ", in " + file;
            console.say("  and " + number(table.counts().listed() - maxShown) + " more" + where);
        }
    }

    /** The first so many of a table's differing rows, each after the prefix. */
    void rows(String prefix, TableResult table, int maxShown) {
        Iterator<Difference> rest = table.differences().iterator();
        for (int i = 0; i < maxShown && rest.hasNext(); i++) {
            String row = Display.difference(table.layout(), rest.next(), request.get(Options.KEYS_ONLY));
            console.sayWrapped(prefix + row, FindingPrinter.label("").length());
        }
    }

    /** One line for each table that does not match. A single one has just been shown, or has its error to come. */
    private void overview(List<TableResult> tables) {
        if (tables.isEmpty() || (tables.size() == 1 && !isPartial(tables.get(0)))) {
            return;
        }
        List<TableResult> shown = tables.stream()
                .sorted(Comparator.comparing(TableResult::status).reversed())
                .limit(MAX_TABLES)
                .toList();
        int width =
                shown.stream().mapToInt(table -> table.table().length()).max().orElseThrow();
        for (TableResult table : shown) {
            StringJoiner found = differenceCounts(table.counts(), table.schema().size());
            count(found, count(table.findings(), Finding.Severity.UNDECIDED), "undecided");
            if (isPartial(table) || table.error() != null) {
                found.add(table.error() != null ? "not compared" : "not compared in full");
            }
            console.say(("%-" + Math.min(MAX_NAME_WIDTH, width) + "s  %s").formatted(table.table(), found));
        }
        if (tables.size() > MAX_TABLES) {
            console.say("and " + counted(tables.size() - MAX_TABLES, "more table") + "; see --summary or --html");
        }
    }

    private static boolean isPartial(TableResult table) {
        return table.error() == null
                && table.coverage() != null
                && !table.coverage().isComplete();
    }

    private static long count(List<Finding> findings, Finding.Severity severity) {
        return findings.stream()
                .filter(finding -> finding.severity() == severity && !finding.isListedAsRows())
                .count();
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

    static String counted(long number, String noun) {
        return number(number) + " " + noun + (number == 1 ? "" : "s");
    }
}

package io.pgcmp;

import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import io.pgcmp.testdata.Sides;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** What the engine's tests share: requests for a pair of databases, and results as plain text. */
public final class Comparing {
    private Comparing() {}

    /** A request from options as they are typed: {@code "--table", "t", "--as-is"}. */
    public static Request request(Sides sides, String... arguments) {
        return with(Request.of(sides.side1().dsn(), sides.side2().dsn()), arguments);
    }

    public static Request with(Request request, String... arguments) {
        Request changed = request;
        for (Iterator<String> rest = List.of(arguments).iterator(); rest.hasNext(); ) {
            String name = rest.next();
            Option<?> option = Stream.of(Options.CONNECTION, Options.SELECTION, Options.WORK, Options.OUTPUT)
                    .flatMap(List::stream)
                    .filter(each -> each.toString().equals(name))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException(name));
            changed = changed.with(option, option.isFlag() ? "true" : rest.next());
        }
        return changed;
    }

    /** A result read whole, so that it needs no closing. Differences are {@code "table kind [key] [row1] [row2]"}. */
    public record Outcome(
            Status status, Counts counts, List<TableResult> tables, List<String> differences, List<String> notes) {
        public List<String> errors() {
            return tables.stream()
                    .map(TableResult::error)
                    .filter(Objects::nonNull)
                    .toList();
        }

        public List<String> schema() {
            return tables.stream().flatMap(table -> table.schema().stream()).toList();
        }
    }

    public static Outcome compare(Sides sides, String... arguments) {
        return compare(request(sides, arguments));
    }

    public static Outcome compare(Request request) {
        return outcome(Pgcmp.compare(request, Listener.NONE));
    }

    public static Outcome outcome(Result result) {
        try (result) {
            List<String> differences = new ArrayList<>();
            List<String> notes = new ArrayList<>(result.notes());
            for (TableResult table : result.tables()) {
                notes.addAll(table.notes());
                for (Difference each : table.differences()) {
                    differences.add(table.table() + " " + (each.settled() ? each.kind() : "unsettled") + " "
                            + each.key() + " " + each.row1() + " " + each.row2());
                }
            }
            return new Outcome(result.status(), result.counts(), result.tables(), differences, notes);
        }
    }
}

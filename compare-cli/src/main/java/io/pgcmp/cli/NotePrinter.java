package io.pgcmp.cli;

import io.pgcmp.Display;
import io.pgcmp.model.Narrowing;
import io.pgcmp.model.Note;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows the notes that matter on the terminal. What many tables share is said once. */
record NotePrinter(Console console, Result result) {
    private static final int MAX_LINES = 20;

    private record Remark(String text, @Nullable String table) {}

    void notes() {
        List<Remark> remarks = new ArrayList<>();
        add(result.typedNotes(), result.status(), null, remarks);
        for (TableResult table : result.tables()) {
            add(table.typedNotes(), table.status(), table.table(), remarks);
        }
        show("note: ", remarks.stream());
    }

    /** What the options left out, and how much a run on a budget has covered. */
    void scope(List<Narrowing> narrowings) {
        show("scope: ", remarks(narrowings, false));
        show(
                "coverage: ",
                result.typedNotes().stream()
                        .filter(note -> note.code() == Note.Code.COVERAGE)
                        .map(note -> new Remark(note.text(), null)));
        show("warning: ", remarks(narrowings, true));
    }

    private static Stream<Remark> remarks(List<Narrowing> narrowings, boolean emptyFilters) {
        return narrowings.stream()
                .filter(each -> (each.kind() == Narrowing.Reason.EMPTY_FILTER) == emptyFilters)
                .map(each -> new Remark(each.detail(), each.table()));
    }

    private void add(List<Note> notes, Status status, @Nullable String table, List<Remark> remarks) {
        for (Note note : notes) {
            boolean inScope = (table == null && note.code() == Note.Code.COVERAGE)
                    || Stream.of(Narrowing.Reason.values()).anyMatch(kind -> kind.code() == note.code());
            if (!inScope && (console.isVerbose() || needsAttention(note.code(), status))) {
                remarks.add(new Remark(note.text(), table));
            }
        }
    }

    /** Some notes say only that all is as usual, and others matter only as a way to read a difference. */
    private static boolean needsAttention(Note.Code code, Status status) {
        return switch (code) {
            case SERVER_SETTING, REPLICATED, TABLE_PARTS, EXTRA_COLUMN, KEY_COLLATION, WATCHED -> false;
            case SQL_ASCII, NO_KEY, KEY_NOT_UNIQUE, COLUMN_TYPE, TIME_ZONE -> status != Status.MATCH;
            default -> true;
        };
    }

    private void show(String label, Stream<Remark> remarks) {
        Map<String, List<String>> tablesByText = new LinkedHashMap<>();
        remarks.forEach(remark -> {
            List<String> tables = tablesByText.computeIfAbsent(remark.text, text -> new ArrayList<>());
            if (remark.table != null && result.tables().size() > 1) {
                tables.add(remark.table);
            }
        });
        List<String> lines = new ArrayList<>();
        tablesByText.forEach((text, tables) -> lines.add(names(tables) + text));
        console.sayFirst(console.isVerbose() ? lines.size() : MAX_LINES, label, lines);
    }

    private static String names(List<String> tables) {
        return tables.isEmpty()
                ? ""
                : tables.get(0) + (tables.size() > 1 ? " and " + Display.number(tables.size() - 1) + " more" : "")
                        + ": ";
    }
}

package io.pgcmp.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Something that the user's options left out of a comparison, and of which a match therefore says nothing.
 *
 * @param detail words for a person, which may change
 * @param table null if it concerns the whole run
 */
public record Narrowing(
        Reason kind, String detail, @Nullable String table) {

    /** Files hold these names in lower case, so none is ever renamed. */
    public enum Reason {
        FILTER(Note.Code.FILTER),
        /** The filter selects no row of the table on either side. */
        EMPTY_FILTER(null),
        EXCLUDED_COLUMNS(Note.Code.EXCLUDED_COLUMNS),
        EXCLUDED_TABLES(Note.Code.EXCLUDED_TABLES),
        /** Kinds of definition. */
        EXCLUDED_KINDS(Note.Code.EXCLUDED_KINDS),
        /** The rows that only side 2 has. */
        EXTRA_IGNORED(Note.Code.EXTRA_IGNORED),
        /** Only the rows that an earlier diff file lists were looked at. */
        LISTED_ROWS_ONLY(Note.Code.LISTED_ROWS_ONLY);

        private final Note.@Nullable Code code;

        Reason(Note.@Nullable Code code) {
            this.code = code;
        }

        /** That of the note which says the same, if there is one. */
        public Note.@Nullable Code code() {
            return code;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Those of the run, then those of each table. */
    public static List<Narrowing> of(Result result) {
        List<Narrowing> all = new ArrayList<>(of(result.typedNotes(), null));
        boolean readsAllRows = !has(all, Reason.LISTED_ROWS_ONLY);
        for (TableResult table : result.tables()) {
            List<Narrowing> own = of(table.typedNotes(), table.table());
            all.addAll(own);
            if (readsAllRows
                    && has(own, Reason.FILTER)
                    && !has(own, Reason.LISTED_ROWS_ONLY)
                    && table.status() == Status.MATCH
                    && table.counts().equals(Counts.ZERO)) {
                all.add(new Narrowing(Reason.EMPTY_FILTER, "--filter selects no row on either side", table.table()));
            }
        }
        return all;
    }

    private static List<Narrowing> of(List<Note> notes, @Nullable String table) {
        return notes.stream()
                .flatMap(note -> Stream.of(Reason.values())
                        .filter(kind -> kind.code == note.code())
                        .map(kind -> new Narrowing(kind, note.text(), table)))
                .toList();
    }

    private static boolean has(List<Narrowing> all, Reason kind) {
        return all.stream().anyMatch(each -> each.kind == kind);
    }
}

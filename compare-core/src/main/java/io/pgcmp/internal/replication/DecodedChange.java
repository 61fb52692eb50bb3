package io.pgcmp.internal.replication;

import io.pgcmp.internal.text.TableName;
import io.pgcmp.internal.text.TextTuple;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One change as {@code test_decoding} prints it, such as
 *
 * <pre>table public.t: UPDATE: old-key: id[integer]:7 new-tuple: id[integer]:8 note[text]:'it''s'</pre>
 *
 * Values are read only when they are asked for. One thread uses it at a time.
 */
public final class DecodedChange {
    /** What was done to the table. */
    public enum ChangeAction {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE
    }

    static final String PREFIX = "table ";

    private static final String OLD_ROW = " old-key:";
    private static final String NEW_ROW = " new-tuple:";

    /** The line does not hold what was looked for. */
    private static final class NotShown extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final String line;
    private final boolean cutShort;
    private final List<TableName> tables = new ArrayList<>(1);
    private final ChangeAction action;
    private final int rowsStart;
    private int at = PREFIX.length();

    /** A line may be {@code cutShort} anywhere after its action. */
    public DecodedChange(String line, boolean cutShort) {
        this.line = line;
        this.cutShort = cutShort;
        do {
            String schema = name();
            at++;
            tables.add(new TableName(schema, name()));
        } while (skip(", "));
        rowsStart = line.indexOf(':', at + 1) + 1;
        action = ChangeAction.valueOf(line.substring(at + 2, rowsStart - 1));
    }

    /** Only a TRUNCATE has several. A change is named after the partition or child that holds the row. */
    public List<TableName> tables() {
        return tables;
    }

    public ChangeAction action() {
        return action;
    }

    /**
     * The values of these columns before and after the change, as their types print them. None if the line does not
     * show them all. For an UPDATE or DELETE the caller must know that the replica identity holds the columns: the
     * old row leaves out NULLs and other columns alike, and is itself left out if the identity did not change.
     */
    public List<TextTuple> keys(List<String> columns) {
        at = rowsStart;
        try {
            if (action == ChangeAction.DELETE) {
                return List.of(row(columns, true, null));
            }
            if (skip(OLD_ROW)) {
                TextTuple old = row(columns, true, null);
                return List.of(old, row(columns, false, old));
            }
            return List.of(row(columns, false, null));
        } catch (NotShown | IndexOutOfBoundsException e) {
            return List.of();
        }
    }

    /** A long value that an update left alone is not printed again, so it is taken from the row {@code before}. */
    private TextTuple row(List<String> columns, boolean old, @Nullable TextTuple before) {
        List<@Nullable String> values = new ArrayList<>(Collections.nCopies(columns.size(), null));
        int missing = columns.size();
        boolean last = !old || action == ChangeAction.DELETE;
        while (last ? missing > 0 && at < line.length() : !skip(NEW_ROW)) {
            require(skip(" "));
            int place = columns.indexOf(name());
            require(skip("["));
            while (!skip("]:")) {
                at = line.charAt(at) == '"' ? endOfQuoted(at) : at + 1;
            }
            int start = at;
            skipValue();
            if (place >= 0) {
                values.set(place, value(line.substring(start, at), before, place));
                missing--;
            }
        }
        require(missing == 0 || (old && !(last && cutShort)));
        return TextTuple.of(values);
    }

    private void skipValue() {
        if (line.charAt(at) == '\'' || line.startsWith("B'", at)) {
            at = endOfQuoted(line.indexOf('\'', at));
        } else {
            int space = line.indexOf(' ', at);
            at = space < 0 ? line.length() : space;
        }
        require(!cutShort || at < line.length());
    }

    private static @Nullable String value(String printed, @Nullable TextTuple before, int place) {
        return switch (printed) {
            case "null" -> null;
            case "true" -> "t";
            case "false" -> "f";
            case "unchanged-toast-datum" -> {
                String kept = before == null ? null : before.get(place);
                require(kept != null);
                yield kept;
            }
            default ->
                printed.endsWith("'")
                        ? printed.substring(printed.indexOf('\'') + 1, printed.length() - 1)
                                .replace("''", "'")
                        : printed;
        };
    }

    private String name() {
        int start = at;
        if (line.charAt(at) == '"') {
            at = endOfQuoted(at);
            return line.substring(start + 1, at - 1).replace("\"\"", "\"");
        }
        while (Character.isLetterOrDigit(line.charAt(at)) || line.charAt(at) == '_') {
            at++;
        }
        return line.substring(start, at);
    }

    /** The place after the closing quote. A quote inside is doubled. */
    private int endOfQuoted(int start) {
        char quote = line.charAt(start);
        int end = start;
        while (end < line.length() && line.charAt(end) == quote) {
            end = line.indexOf(quote, end + 1) + 1;
            require(end > 0);
        }
        return end;
    }

    private boolean skip(String text) {
        boolean found = line.startsWith(text, at);
        at += found ? text.length() : 0;
        return found;
    }

    private static void require(boolean shown) {
        if (!shown) {
            throw new NotShown();
        }
    }
}

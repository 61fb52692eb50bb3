package io.pgcmp.internal.repair.sql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgcmp.internal.plan.SelectiveColumns;
import io.pgcmp.internal.text.TextTuple;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The edits of one kind in a batch, which one statement makes.
 *
 * @param columns all that any of the edits writes
 * @param sought the columns of the key by which a scan finds the rows
 * @param keys the whole batch
 */
public record EditStatement(
        RowEdit.Operation kind, List<String> columns, List<String> sought, List<RowEdit> edits, List<KeyEdits> keys) {
    /** The steps of a batch, in the order in which they must run. */
    public static List<EditStatement> of(TargetTable target, List<KeyEdits> keys) {
        List<EditStatement> steps = new ArrayList<>();
        for (RowEdit.Operation kind : RowEdit.Operation.values()) {
            Set<String> columns = new HashSet<>();
            List<RowEdit> edits = new ArrayList<>();

            for (KeyEdits key : keys) {
                for (RowEdit edit : key.edits()) {
                    if (edit.kind() == kind) {
                        edits.add(edit);
                        columns.addAll(edit.columns());
                    }
                }
            }
            if (!edits.isEmpty()) {
                List<String> written =
                        target.names().stream().filter(columns::contains).toList();
                steps.add(new EditStatement(kind, written, sought(target, edits), edits, keys));
            }
        }
        return steps;
    }

    /** A script shows its reader the whole key. A domain's check may refuse an old value, so that is not sent. */
    private static List<String> sought(TargetTable target, List<RowEdit> edits) {
        if (target.seed() == null
                || !target.index().isEmpty()
                || !target.constraints().checkedDomains().isEmpty()) {
            return target.key();
        }
        List<String> names = target.names();
        List<TextTuple> rows = edits.stream()
                .map(edit -> requireNonNullElse(edit.old(), edit.values()))
                .toList();
        List<Integer> places = target.key().stream().map(names::indexOf).toList();
        return SelectiveColumns.of(rows, places).stream().map(names::get).toList();
    }

    /** For each edit, how many rows the statement must find: of its digest, or for an insert, of its key. */
    List<Integer> copies() {
        List<Integer> copies = new ArrayList<>(edits.size());
        for (KeyEdits key : keys) {
            Map<String, Integer> left = key.present().size() == 0 ? Map.of() : before(key);
            for (RowEdit edit : key.edits()) {
                if (edit.kind() == kind) {
                    copies.add(left.getOrDefault(Objects.toString(edit.was(), ""), 0));
                }
            }
        }
        return copies;
    }

    /** Counts a key's rows for each digest that is edited, and all of them under the empty text, as the earlier steps leave them. */
    private Map<String, Integer> before(KeyEdits key) {
        Map<String, Integer> left = new HashMap<>(4);
        left.put("", key.present().size());
        key.edits().forEach(edit -> left.putIfAbsent(Objects.toString(edit.was(), ""), 0));
        key.present().stream()
                .forEach(digest -> left.computeIfPresent(Long.toString(digest), (was, count) -> count + 1));
        for (RowEdit edit : key.edits()) {
            if (edit.kind().compareTo(kind) < 0) {
                left.merge(requireNonNull(edit.was()), -1, Integer::sum);
                left.merge("", edit.kind() == RowEdit.Operation.DELETE ? -1 : 0, Integer::sum);
            }
        }
        return left;
    }
}

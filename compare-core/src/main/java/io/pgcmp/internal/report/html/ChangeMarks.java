package io.pgcmp.internal.report.html;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.pgcmp.internal.report.diff.ChangesFile.ChangeEntry;
import io.pgcmp.internal.report.diff.ChangesFile.ChangeState;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What an audit's page shows of each difference's past: a bit for each that was found, and some that were not. */
public final class ChangeMarks {
    /** The position of an entry that is none of this run's rows. */
    public static final long NO_POSITION = -1;

    // Of the differences that were not found again, for each state. Past the second limit a table gets one.
    private static final int MAX_OF_A_TABLE = 200;
    private static final int MAX_OF_ALL_TABLES = 5_000;

    /** @param newSchema the schema differences that were not known before */
    record TableChanges(
            String table,
            Map<ChangeState, Long> counts,
            @JsonIgnore BitSet newRows,
            List<String> newSchema,
            List<EarlierDifference> earlier) {
        TableChanges(String table) {
            this(table, new EnumMap<>(ChangeState.class), new BitSet(), new ArrayList<>(), new ArrayList<>());
        }
    }

    /** @param key as the text diff has it; the values of a row without a key, or the phrase of a schema difference */
    record EarlierDifference(ChangeState change, String kind, ValueExcerpt key) {}

    private final Map<String, TableChanges> tables = new LinkedHashMap<>();
    private int listed;

    /** Takes an entry, with the position of its row among its table's differences. */
    public void add(ChangeEntry entry, long position) {
        TableChanges table = tables.computeIfAbsent(entry.table(), TableChanges::new);
        long count = table.counts.merge(entry.state(), 1L, Long::sum);
        if (entry.state() == ChangeState.NEW && position == NO_POSITION) {
            table.newSchema.add(entry.key());
        } else if (entry.state() == ChangeState.NEW && position <= Integer.MAX_VALUE) {
            table.newRows.set((int) position);
        } else if (position == NO_POSITION
                && entry.state() != ChangeState.PERSISTING
                && count <= (listed < MAX_OF_ALL_TABLES ? MAX_OF_A_TABLE : 1)) {
            listed++;
            table.earlier.add(new EarlierDifference(entry.state(), entry.kind(), ValueExcerpt.of(key(entry))));
        }
    }

    private static String key(ChangeEntry entry) {
        if (entry.row() == null) {
            return entry.key();
        }
        StringBuilder start = new StringBuilder();
        entry.row().accept(c -> {
            if (start.length() <= ValueExcerpt.MAX_LENGTH) {
                start.append(start.length() < ValueExcerpt.MAX_LENGTH ? c : '…');
            }
        });
        return start.toString();
    }

    /** What became of a confirmed row; null if this run was held against no earlier one. */
    @Nullable
    ChangeState of(String table, long position) {
        TableChanges changes = tables.get(table);
        if (changes == null || position > Integer.MAX_VALUE) {
            return null;
        }
        return changes.newRows.get((int) position) ? ChangeState.NEW : ChangeState.PERSISTING;
    }

    Collection<TableChanges> tables() {
        return tables.values();
    }
}

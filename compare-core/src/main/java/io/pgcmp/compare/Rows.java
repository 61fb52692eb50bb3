package io.pgcmp.compare;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.plan.ColumnPlan;
import io.pgcmp.plan.TablePlan;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Says what the {@linkplain TablePlan#fields fields} of a table's rows are, and how two rows differ. */
public final class Rows {
    /** Loaded only for the rare table that needs it. */
    private static final class Json {
        static final ObjectMapper MAPPER = new ObjectMapper();
    }

    private final Layout layout;
    private final int keyFields;
    private final int comparedFields;
    private final int allFields;
    private final boolean packed;

    /** For each of the layout's columns, the field that holds it as shown. */
    private final int[] shownAt;

    public Rows(TablePlan plan) {
        layout = plan.layout();
        List<ColumnPlan> columns = plan.columns();
        keyFields = plan.key().size();
        comparedFields = columns.size();
        int[] places = new int[comparedFields];
        int next = comparedFields;
        for (int i = 0; i < comparedFields; i++) {
            places[i] = columns.get(i).converted() ? next++ : i;
        }
        packed = plan.packsShown();
        allFields = packed ? comparedFields + 1 : next;
        shownAt = Arrays.copyOfRange(places, layout.key().size(), comparedFields);
    }

    int keyFields() {
        return keyFields;
    }

    /** How many fields follow those that are compared. */
    int shownFields() {
        return allFields - comparedFields;
    }

    public List<@Nullable String> key(List<@Nullable String> row) {
        return row.subList(0, keyFields);
    }

    /** Two rows are equal when these are. */
    public List<@Nullable String> compared(List<@Nullable String> row) {
        return row.subList(0, comparedFields);
    }

    /** The fields that a query asked for after the row's own. */
    public List<@Nullable String> extra(List<@Nullable String> row) {
        return row.subList(allFields, row.size());
    }

    public Difference difference(@Nullable List<@Nullable String> row1, @Nullable List<@Nullable String> row2) {
        List<String> columns = new ArrayList<>(2);
        for (int i = keyFields; row1 != null && row2 != null && i < comparedFields; i++) {
            if (!Objects.equals(row1.get(i), row2.get(i))) {
                columns.add(layout.columns().get(i - keyFields));
            }
        }
        return new Difference(key(row1 != null ? row1 : requireNonNull(row2)), shown(row1), shown(row2), columns, true);
    }

    private @Nullable List<@Nullable String> shown(@Nullable List<@Nullable String> row) {
        if (row == null) {
            return null;
        }
        List<@Nullable String> values = new ArrayList<>(shownAt.length);
        List<@Nullable String> fields = packed ? unpacked(row) : row;
        for (int place : shownAt) {
            values.add(fields.get(place));
        }
        return values;
    }

    private List<@Nullable String> unpacked(List<@Nullable String> row) {
        List<@Nullable String> fields = new ArrayList<>(compared(row));
        try {
            Collections.addAll(fields, Json.MAPPER.readValue(row.get(comparedFields), String[].class));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
        return fields;
    }
}

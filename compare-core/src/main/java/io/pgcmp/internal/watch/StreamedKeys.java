package io.pgcmp.internal.watch;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.settle.SessionSource;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Turns a key as a stream prints it into the key by which the table is compared. Mostly they are the same. Where the
 * sides' types differ, the side that named the key converts it, with the plan's own SQL.
 */
final class StreamedKeys {
    private final TablePlan plan;
    private final boolean converts;

    StreamedKeys(TablePlan plan) {
        this.plan = plan;
        List<String> plain =
                plan.key().stream().map(column -> Sql.name(column.name())).toList();
        converts = !plan.settings().timeZone().equals("UTC")
                || !Pair.of(plan::keyFields).both(plain::equals);
    }

    /** The names that a side's catalog and stream have for the key's columns. A plan goes by side 1's. */
    static List<String> columns(TablePlan plan, Side side) {
        return plan.key().stream()
                .map(column -> plan.tables().get(side).columnNames().onSide2(column.name()))
                .toList();
    }

    /** The form in which a key waits for its check. One that has to be converted ends in the name of its side. */
    TextTuple pending(Side side, TextTuple printed) {
        if (!converts) {
            return printed;
        }
        List<@Nullable String> values = new ArrayList<>(printed);
        values.add(side.name());
        return TextTuple.of(values);
    }

    /** Takes over the set. */
    Set<TextTuple> compared(Set<TextTuple> pending, SessionSource source) {
        if (!converts) {
            return pending;
        }
        int width = plan.key().size();
        Set<TextTuple> keys = new LinkedHashSet<>();
        pending.stream().filter(key -> key.size() == width).forEach(keys::add);
        for (Side side : Side.values()) {
            List<TextTuple> named = pending.stream()
                    .filter(key -> key.size() > width && side.name().equals(key.get(width)))
                    .toList();
            if (!named.isEmpty()) {
                keys.addAll(source.with(sessions -> convert(sessions.get(side), named)));
            }
        }
        pending.clear();
        return keys;
    }

    private List<TextTuple> convert(Session session, List<TextTuple> keys) {
        Side side = session.side();
        StringJoiner row = new StringJoiner(", ", "(SELECT ", ") AS " + plan.alias());
        for (int place = 0; place < plan.key().size(); place++) {
            Column column = plan.key().get(place).columns().get(side);
            row.add("unnest(" + Sql.array(TextTuple.column(keys, place)) + ")::"
                    + column.type().sql() + " AS " + column.sql());
        }
        session.begin(plan.settings(), "");
        List<TextTuple> converted = session.rows("SELECT " + String.join(", ", plan.keyFields(side)) + " FROM " + row);
        session.commit();
        return converted;
    }
}

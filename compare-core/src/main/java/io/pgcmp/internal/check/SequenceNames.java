package io.pgcmp.internal.check;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What side 2 calls side 1's sequences. The server names a serial column's sequence after the table and the column, so
 * where a rule renames one of those, the sequence is the one that belongs to that column on side 2.
 */
public final class SequenceNames {
    private static final String OWNERS = """
            SELECT sn.nspname AS schema, s.relname AS name, tn.nspname AS table_schema, t.relname AS table_name, attname
            FROM pg_depend d JOIN pg_class s ON s.oid = objid JOIN pg_namespace sn ON sn.oid = s.relnamespace
            JOIN pg_class t ON t.oid = refobjid JOIN pg_namespace tn ON tn.oid = t.relnamespace
            JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
            WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass AND s.relkind = 'S'
              AND deptype IN ('a', 'i')""";

    private record Owner(TableName table, String column) {}

    private final NameMap names;
    private final Map<TableName, TableName> byOwner = new HashMap<>();

    /** Reads in transactions of its own. */
    public SequenceNames(SessionPair sessions, SessionSettings settings, NameMap names) {
        this.names = names;
        if (names.rules().isEmpty()) {
            return;
        }
        Pair<List<ResultRow>> rows = sessions.both(session -> session.once(settings, OWNERS));
        Map<Owner, List<TableName>> owned =
                rows.side2().stream().collect(groupingBy(SequenceNames::owner, mapping(SequenceNames::name, toList())));
        for (ResultRow row : rows.side1()) {
            Owner owner = owner(row);
            String column = names.columns(owner.table, List.of()).onSide2(owner.column);
            boolean renamed = names.renamesAlone(owner.table) || !column.equals(owner.column);
            List<TableName> found = owned.getOrDefault(new Owner(names.table(owner.table), column), List.of());
            if (renamed && found.size() == 1 && !names.renamesAlone(name(row))) {
                byOwner.put(name(row), found.get(0));
            }
        }
    }

    public TableName onSide2(TableName side1) {
        return byOwner.getOrDefault(side1, names.table(side1));
    }

    private static TableName name(ResultRow row) {
        return new TableName(row.text("schema"), row.text("name"));
    }

    private static Owner owner(ResultRow row) {
        return new Owner(new TableName(row.text("table_schema"), row.text("table_name")), row.text("attname"));
    }
}

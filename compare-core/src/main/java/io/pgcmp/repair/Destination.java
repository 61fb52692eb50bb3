package io.pgcmp.repair;

import static java.util.stream.Collectors.joining;

import io.pgcmp.catalog.Column;
import io.pgcmp.catalog.Table;
import io.pgcmp.connect.Settings;
import io.pgcmp.plan.Hashes;
import io.pgcmp.plan.TablePlan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table of side 2 as it is written to. It needs nothing of side 1, so that undo can make one too.
 *
 * @param columns those that make up a row's digest and its copy in the journal
 * @param key the columns that identify a row; without a key, all that are compared
 * @param escaped whether values travel as {@link TablePlan#escapesBytes} says
 * @param settings those under which digests are taken and values are read
 * @param seed that of the rows' digests; null for a script, which takes md5: several times slower, but plain to its reader
 */
record Destination(
        Table table,
        List<Column> columns,
        List<String> key,
        boolean escaped,
        Settings settings,
        Traits traits,
        boolean replicaRole,
        @Nullable Long seed) {

    /** Rows looked up by key are likely to be cached. At the default cost, each batch would scan a large table. */
    static final String PREFER_INDEXES = "SET LOCAL random_page_cost = 1";

    List<String> names() {
        return columns.stream().map(Column::name).toList();
    }

    /** The names of those columns that can be given a value. */
    static List<String> stored(List<Column> columns) {
        return columns.stream()
                .filter(column -> !column.generated())
                .map(Column::name)
                .toList();
    }

    Column column(String name) {
        return table.column(name).orElseThrow();
    }

    /** The columns of a unique index by which a key's row can be found; none if the table must be scanned. */
    List<String> index() {
        return table.uniqueKeys().stream()
                .filter(index -> !index.deferrable())
                .map(Table.UniqueKey::columns)
                .filter(index -> key.containsAll(index)
                        && index.stream().allMatch(name -> column(name).notNull()))
                .findFirst()
                .orElse(List.of());
    }

    /** SQL for the digest of the whole row that goes by this alias. */
    String digest(String alias) {
        if (seed != null) {
            return Hashes.wholeRow(seed, columns, alias) + "::text";
        }
        return columns.stream()
                .map(column -> alias + "." + column.sql())
                .collect(joining(", ", "md5(ROW(", ")::text)"));
    }

    /** SQL for a value as text, from the form in which it travelled. */
    String text(String value) {
        return escaped ? "convert_from(decode(" + value + ", 'escape'), 'SQL_ASCII')" : value;
    }

    /** What a writing transaction runs after its settings. */
    String preparation() {
        return (replicaRole ? Traits.REPLICA_ROLE + "; " : "") + PREFER_INDEXES + "; LOCK TABLE " + table.from()
                + " IN ROW EXCLUSIVE MODE";
    }

    /** What it runs after its writes: statements that fail if those broke a deferrable constraint. */
    List<String> rechecks() {
        return replicaRole || traits.rechecks().isEmpty()
                ? traits.rechecks()
                : List.of("SET CONSTRAINTS ALL IMMEDIATE");
    }
}

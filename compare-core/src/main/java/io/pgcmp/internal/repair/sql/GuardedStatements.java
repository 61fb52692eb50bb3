package io.pgcmp.internal.repair.sql;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.text.Sql;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The guarded writes of repair, its script and undo. Each is the rest of a WITH clause that starts with a {@link ValuesList}
 * named {@code change}. It defines {@code passed}, the changes whose guard held, and {@code written}, the digest of each
 * row written, in the same order.
 */
public final class GuardedStatements {
    /** Gives each change a copy of its own, provided that the table has as many of them as were seen. */
    private static final String COPIES = """
            found AS (
              SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY pgcmp_was::int8) AS pgcmp_copy FROM change) change
              JOIN (SELECT *, row_number() OVER alike AS pgcmp_copy, (count(*) OVER alike)::text AS pgcmp_copies
                    FROM (SELECT tableoid, ctid, %s FROM %s t%s) t (pgcmp_table, pgcmp_place, pgcmp_was)
                    WHERE pgcmp_was IN (SELECT pgcmp_was FROM change) WINDOW alike AS (PARTITION BY pgcmp_was::int8)) t
              USING (pgcmp_was, pgcmp_copy, pgcmp_copies)),
            """;

    private static final String VACANT = """
            passed AS (
              SELECT change.* FROM change LEFT JOIN (
                SELECT %s, count(*) FROM %s t WHERE %s GROUP BY 1) t (key, copies)
              ON t.key = %s WHERE coalesce(t.copies, 0)::text = pgcmp_copies),
            """;

    private final TargetTable target;
    private final String table;
    private final List<String> index;

    public GuardedStatements(TargetTable target) {
        this.target = target;
        table = target.from();
        index = target.index();
    }

    public ValuesList valuesList(EditStatement step) {
        boolean inserts = step.kind() == RowEdit.Operation.INSERT;
        Set<String> names = new LinkedHashSet<>(inserts ? target.key() : index.isEmpty() ? step.sought() : index);
        names.addAll(step.columns());
        ValuesList valuesList = new ValuesList(step.edits().size()).add(target, names, step.edits());
        if (!inserts) {
            valuesList.add("pgcmp_was", step.edits().stream().map(RowEdit::was).toList());
        }
        return inserts || index.isEmpty() ? valuesList.add("pgcmp_copies", step.copies()) : valuesList;
    }

    public String write(EditStatement step) {
        String copies = index.isEmpty() ? COPIES.formatted(target.digest("t"), table, narrowing(step)) : "";
        return switch (step.kind()) {
            case DELETE ->
                copies + "passed AS (\n  DELETE FROM " + table + " t USING " + unchanged()
                        + "\n  RETURNING pgcmp_row),\nwritten AS (SELECT '' AS digest FROM passed)";
            case UPDATE ->
                copies + "passed AS (\n  UPDATE " + table + " t SET "
                        + list(step.columns(), name -> Sql.name(name) + " = " + assigned(name)) + "\n  FROM "
                        + unchanged() + "\n  RETURNING pgcmp_row, " + target.digest("t")
                        + " AS digest),\nwritten AS (SELECT digest FROM passed)";
            case REPLACE -> copies + replace(step.columns());
            case INSERT -> vacant(step) + insert(step.columns(), this::value);
        };
    }

    /** A query for the digest of every row under the key of each change. */
    public String present() {
        return "SELECT pgcmp_row, " + target.digest("t") + " FROM change JOIN " + table + " t ON " + sameKey();
    }

    private String replace(List<String> changed) {
        List<String> stored = TargetTable.stored(target.table().columns());
        return "passed AS (\n  DELETE FROM " + table + " t USING " + unchanged() + "\n  RETURNING pgcmp_row, "
                + list(stored, name -> changed.contains(name) ? value(name) + " AS " + Sql.name(name) : own(name))
                + "),\n" + insert(stored, Sql::name);
    }

    /** The count makes sure that every row to be replaced is gone before the first comes back. */
    private String insert(List<String> columns, Function<String, String> value) {
        return "written AS (\n  INSERT INTO " + target.table().name().sql() + " AS t"
                + (columns.isEmpty() ? "" : " (" + list(columns, Sql::name) + ")")
                + " OVERRIDING SYSTEM VALUE\n  SELECT " + list(columns, value)
                + " FROM passed change WHERE (SELECT count(*) FROM passed) > 0\n  RETURNING " + target.digest("t")
                + " AS digest)";
    }

    /** IS TRUE keeps the planner from joining on the digest, for which it would digest the whole table. */
    private String unchanged() {
        return index.isEmpty()
                ? "found change WHERE t.tableoid = pgcmp_table AND t.ctid = pgcmp_place"
                : "change WHERE " + byIndex() + "\n    AND (" + target.digest("t") + " = pgcmp_was) IS TRUE";
    }

    /** OFFSET keeps the planner from digesting the rows that this leaves out. */
    private String narrowing(EditStatement step) {
        return step.sought().equals(target.key()) ? "" : " WHERE " + among(step.sought()) + " OFFSET 0";
    }

    /** Whether the table's row has the same values in these columns as some change. */
    private String among(List<String> names) {
        return target.digest(names, GuardedStatements::own) + " IN (SELECT " + target.digest(names, this::stored)
                + " FROM change)";
    }

    private String vacant(EditStatement step) {
        return index.isEmpty()
                ? VACANT.formatted(keyText(GuardedStatements::own), table, among(step.sought()), keyText(this::stored))
                : "passed AS (\n  SELECT * FROM change WHERE pgcmp_copies = (SELECT count(*) FROM " + table
                        + " t WHERE " + sameKey() + ")::text),\n";
    }

    /** Keys are equal when their text is, which is stricter than an index: 1.0 is not 1.00. */
    private String sameKey() {
        String text = keyText(GuardedStatements::own) + " = " + keyText(this::stored);
        return index.isEmpty() ? text : byIndex() + " AND (" + text + ") IS TRUE";
    }

    private String keyText(UnaryOperator<String> value) {
        return target.digest(target.key(), value);
    }

    private String byIndex() {
        return index.stream()
                .map(name -> target.column(name).type().equal(own(name), value(name)))
                .collect(joining(" AND "));
    }

    /** Without the type's modifier: a cast would cut a long value short, where an assignment refuses it. */
    private String value(String name) {
        return given(name) + "::" + target.column(name).type().sql();
    }

    /** A value that stays is not converted to its domain again, whose check it may predate. */
    private String assigned(String name) {
        return !target.constraints().checkedDomains().contains(name)
                ? value(name)
                : "CASE WHEN format('%L', " + own(name) + ") COLLATE \"C\" = format('%L', " + given(name) + ") THEN "
                        + own(name) + " ELSE " + stored(name) + " END";
    }

    /** The value as the column will hold it. */
    private String stored(String name) {
        return given(name) + "::" + target.column(name).declared();
    }

    private String given(String name) {
        return target.text("change." + Sql.name(name));
    }

    private static String own(String name) {
        return "t." + Sql.name(name);
    }

    private static String list(List<String> names, Function<String, String> each) {
        return names.stream().map(each).collect(joining(", "));
    }
}

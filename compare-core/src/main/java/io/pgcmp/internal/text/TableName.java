package io.pgcmp.internal.text;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A relation's schema and name, unquoted. */
public record TableName(String schema, String name) implements Comparable<TableName> {
    private static final Pattern PLAIN = Pattern.compile("[a-z_][a-z0-9_$]*");

    /** The name for use in SQL. */
    public String sql() {
        return Sql.name(schema) + "." + Sql.name(name);
    }

    @Override
    public int compareTo(TableName other) {
        int bySchema = schema.compareTo(other.schema);
        return bySchema != 0 ? bySchema : name.compareTo(other.name);
    }

    // Written out because the generated ones are slow to start.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableName table && compareTo(table) == 0;
    }

    @Override
    public int hashCode() {
        return 31 * schema.hashCode() + name.hashCode();
    }

    /** The name as reports show it and as {@code --table} takes it: quoted only where needed. */
    @Override
    public String toString() {
        return shown(schema) + "." + shown(name);
    }

    /** The qualified name of one of its columns, quoted in the same way. */
    public String withColumn(String column) {
        return this + "." + shown(column);
    }

    /** One part of a name, quoted only where needed. */
    public static String shown(String part) {
        return PLAIN.matcher(part).matches() ? part : Sql.name(part);
    }
}

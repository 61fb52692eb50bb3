package io.pgcmp.internal.catalog;

import io.pgcmp.internal.text.TableName;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * A data type, with domains resolved to what they are made of.
 *
 * @param modifier the type modifier, or -1
 * @param parts an array's element, a range's subtype, a multirange's range, or a composite's fields
 * @param labels an enum's labels, or a composite's field names
 * @param equality the {@code =} operator as SQL writes it
 * @param nameable whether the role may name it in a cast, which takes USAGE on its schema
 */
public record DataType(
        String schema,
        String name,
        TypeKind kind,
        int modifier,
        List<DataType> parts,
        List<String> labels,
        String equality,
        boolean nameable) {

    /** How the type is built. */
    public enum TypeKind {
        SCALAR,
        ENUM,
        COMPOSITE,
        RANGE,
        MULTIRANGE,
        ARRAY
    }

    static DataType builtIn(String name) {
        return new DataType("pg_catalog", name, TypeKind.SCALAR, -1, List.of(), List.of(), "=", true);
    }

    public boolean isBuiltIn() {
        return schema.equals("pg_catalog");
    }

    /** Whether it is one of these built-in types. */
    public boolean is(String... names) {
        return Arrays.asList(names).contains(name) && isBuiltIn();
    }

    /** SQL that is true if a column is equal to a value. A domain over an enum has no = until it is cast. */
    public String equal(String column, String value) {
        return column + (kind == TypeKind.ENUM ? "::" + sql() : "") + " " + equality + " " + value;
    }

    public boolean isInteger() {
        return is("int2", "int4", "int8");
    }

    public boolean isNumber() {
        return isInteger() || is("numeric", "float4", "float8", "oid");
    }

    /** Whether it is this built-in type or is made of it at any depth. */
    public boolean holds(String builtIn) {
        return is(builtIn) || parts.stream().anyMatch(part -> part.holds(builtIn));
    }

    /** Its labels and those of its parts, at any depth. ALTER TYPE can change them without writing a row. */
    public List<String> allLabels() {
        return Stream.concat(labels.stream(), parts.stream().flatMap(part -> part.allLabels().stream()))
                .toList();
    }

    /** Whether it is the same type as the other side's, whatever its OID, schema and modifier. */
    public boolean sameAs(DataType other) {
        return name.equals(other.name) && kind == other.kind && isBuiltIn() == other.isBuiltIn();
    }

    /** The name for a cast. It has no modifier, which could cut a value short. */
    public String sql() {
        return new TableName(schema, name).sql();
    }
}

package io.pgcmp.plan;

import io.pgcmp.catalog.Column;
import io.pgcmp.catalog.ServerFacts;
import io.pgcmp.catalog.Type;
import io.pgcmp.model.Pair;

/** Chooses the two {@link Form}s of a column. */
final class Forms {
    /** Types that {@link Hashes} reads without making their text. */
    private static final String[] HASHED_DIRECTLY = {
        "bool", "bytea", "date", "float4", "float8", "time", "timestamp", "timestamptz", "uuid"
    };

    private final Pair<ServerFacts> servers;
    private final Conversions conversions;

    Forms(Pair<ServerFacts> servers, Conversions conversions) {
        this.servers = servers;
        this.conversions = conversions;
    }

    /** A SQL_ASCII database holds bytes that need not be text in any encoding, and replication copies them as such. */
    static boolean comparesBytes(Pair<ServerFacts> servers) {
        return servers.either(server -> server.encoding().equals("SQL_ASCII"));
    }

    static boolean isAscii(Type type) {
        return type.isNumber() || type.is(HASHED_DIRECTLY);
    }

    /** For a value that meets only others of its own type and encoding. */
    static Form own(Type type, String value) {
        if (!type.isInteger() && !type.is(HASHED_DIRECTLY)) {
            return new Form(value, value, Conversions.text(type, value), "text", true);
        }
        String hashedAs = type.isInteger() && !type.is("int8") ? "int4" : type.name();
        return new Form(value, value, value + "::" + hashedAs, hashedAs, true);
    }

    Pair<Form> of(Pair<Column> columns) {
        Pair<Type> types = columns.map(Column::type);
        String column = columns.side1().sql();
        if (types.both(Type::isInteger)
                || (types.side1().is(HASHED_DIRECTLY) && types.side1().sameAs(types.side2()))) {
            Type wider = types.side2().is("int8") ? types.side2() : types.side1();
            return Pair.of(side -> own(wider, column));
        }
        Pair<String> converted = conversions.common(types, column);
        return Pair.of(side -> {
            String plain = Conversions.text(types.get(side), column);
            String text = converted == null ? plain : converted.get(side);
            boolean keepsValue = text.equals(plain) || types.both(Type::isNumber);
            if (types.get(side).is("money") && conversions.isAmount(types)) {
                return new Form(text, text, text, "text", false);
            }
            if (types.both(Forms::isAscii)
                    || conversions.isAmount(types)
                    || (servers.map(ServerFacts::encoding).same() && !comparesBytes(servers))) {
                return new Form(column, text.equals(plain) ? column : text, text, "text", keepsValue);
            }
            if (comparesBytes(servers)) {
                return new Form(escaped(plain), escaped(text), escaped(text), "text", keepsValue);
            }
            return new Form(
                    column,
                    text.equals(plain) ? column : text,
                    "convert_to(" + text + ", 'UTF8')",
                    Form.UTF8,
                    keepsValue);
        });
    }

    /** Bytes above 127 become {@code \ooo}, and a backslash is doubled. */
    static String escaped(String text) {
        return "encode(convert_to(" + text + ", 'SQL_ASCII'), 'escape')";
    }
}

package io.pgcmp.internal.plan.types;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.model.Pair;

/** Chooses the two {@link ColumnExpression}s of a column. */
public final class ColumnExpressions {
    /** Types that {@link RowHashes} reads without making their text. */
    private static final String[] HASHED_DIRECTLY = {
        "bool", "bytea", "date", "float4", "float8", "time", "timestamp", "timestamptz", "uuid"
    };

    private final boolean sameEncoding;
    private final boolean comparesBytes;
    private final TypeConversions conversions;

    public ColumnExpressions(Pair<ServerFacts> servers, TypeConversions conversions) {
        sameEncoding = servers.map(ServerFacts::encoding).same();
        comparesBytes = comparesBytes(servers);
        this.conversions = conversions;
    }

    /** A SQL_ASCII database holds bytes that need not be text in any encoding, and replication copies them as such. */
    public static boolean comparesBytes(Pair<ServerFacts> servers) {
        return servers.either(server -> server.encoding().equals("SQL_ASCII"));
    }

    private static boolean isAscii(DataType type) {
        return type.isNumber() || type.is(HASHED_DIRECTLY);
    }

    /** For a value that meets only others of its own type and encoding. */
    public static ColumnExpression own(DataType type, String value) {
        if (!type.isInteger() && !type.is(HASHED_DIRECTLY)) {
            return new ColumnExpression(value, value, TypeConversions.text(type, value), "text", true);
        }
        String hashedAs = type.isInteger() && !type.is("int8") ? "int4" : type.name();
        return new ColumnExpression(value, value, value + "::" + hashedAs, hashedAs, true);
    }

    public Pair<ColumnExpression> of(Pair<Column> columns) {
        Pair<DataType> types = columns.map(Column::type);
        String column = columns.side1().sql();
        if (types.both(DataType::isInteger)
                || (types.side1().is(HASHED_DIRECTLY) && types.side1().sameAs(types.side2()))) {
            DataType wider = types.side2().is("int8") ? types.side2() : types.side1();
            ColumnExpression own = own(wider, column);
            return new Pair<>(own, own);
        }
        Pair<String> converted = conversions.common(types, column);
        boolean amount = conversions.isAmount(types);
        boolean sameBytes = (sameEncoding && !comparesBytes) || amount || types.both(ColumnExpressions::isAscii);
        return Pair.of(side -> {
            String plain = TypeConversions.text(types.get(side), column);
            String text = converted == null ? plain : converted.get(side);
            String compared = text.equals(plain) ? column : text;
            boolean keepsValue = text.equals(plain) || types.both(DataType::isNumber);
            if (amount && types.get(side).is("money")) {
                return ColumnExpression.of(text, "text");
            }
            if (sameBytes) {
                return new ColumnExpression(column, compared, text, "text", keepsValue);
            }
            if (comparesBytes) {
                return new ColumnExpression(escaped(plain), escaped(text), escaped(text), "text", keepsValue);
            }
            String utf8 = "convert_to(" + text + ", 'UTF8')";
            return new ColumnExpression(column, compared, utf8, ColumnExpression.UTF8, keepsValue);
        });
    }

    /** Bytes above 127 become {@code \ooo}, and a backslash is doubled. */
    public static String escaped(String text) {
        return "encode(convert_to(" + text + ", 'SQL_ASCII'), 'escape')";
    }
}

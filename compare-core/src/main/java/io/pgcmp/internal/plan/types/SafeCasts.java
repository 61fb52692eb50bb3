package io.pgcmp.internal.plan.types;

import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.text.Sql;
import java.util.Map;

/** Casts of text that give NULL where a plain cast would fail. */
public final class SafeCasts {
    private static final String NUMBER = "-?[0-9]{1,255}([.][0-9]{1,255})?(e[-+][0-9]{1,3})? *";

    private static final String MONTH_AND_DAY =
            "-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)";
    private static final String LEAP_DAY =
            "([0-9]{2,3}%1$s|[0-9]?%1$s00)-02-29".formatted("(0[48]|[2468][048]|[13579][26])");
    private static final String TIME = "(([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,9})?)?|24:00:00)"
            + "(Z|[-+](0[0-9]|1[0-5])(:[0-5][0-9]){0,2})?";
    private static final String MOMENT =
            "(?!0000)(([0-9]{4,5}%1$s|%2$s)([ T]%3$s)?|[0-3][0-9]{3}%1$s( %3$s)? BC)|-?infinity"
                    .formatted(MONTH_AND_DAY, LEAP_DAY, TIME);

    /** Texts that these types are certain to accept, for servers without {@code pg_input_is_valid}. */
    private static final Map<String, String> VALID = Map.of(
            "bool", "t|true|y|yes|on|1|f|false|n|no|off|0",
            "uuid", "[0-9a-f]{4}(-?[0-9a-f]{4}){7}",
            "date", MOMENT,
            "timestamp", MOMENT,
            "timestamptz", MOMENT,
            "time", TIME,
            "timetz", TIME);

    private SafeCasts() {}

    /** Any integer becomes a bigint. */
    public static String number(String text, DataType type) {
        String floating = "CASE WHEN %%1$s = 0 OR abs(%%1$s) BETWEEN %s THEN %%2$s END";
        String inRange = switch (type.name()) {
            case "numeric" -> "%1$s";
            case "float4" -> floating.formatted("1e-45 AND 3.4028235e38");
            case "float8" -> floating.formatted("5e-324 AND 1.7976931348623157e308");
            case "oid" -> "CASE WHEN %1$s BETWEEN 0 AND 4294967295 THEN trunc(%1$s)::int8::oid END";
            default -> "CASE WHEN abs(%1$s + 0.5) < 2 ^ 63::numeric THEN trunc(%1$s)::int8 END";
        };
        String cast = text + "::" + type.sql();
        return "CASE" + when(text, NUMBER, inRange.formatted(text + "::numeric", cast))
                + (type.is("numeric", "float4", "float8") ? when(text, "(NaN|-?Infinity) *", cast) : "") + " END";
    }

    /** Before 16, the cast to a type that is not in {@link #VALID} can still fail. */
    public static String other(String text, DataType type, int majorVersion) {
        String cast = text + "::" + type.sql();
        if (majorVersion >= 16) {
            return "CASE WHEN pg_input_is_valid(%s, %s) THEN %s END".formatted(text, Sql.literal(type.sql()), cast);
        }
        String valid = VALID.get(type.name());
        return valid == null ? cast : "CASE" + when(text, valid, cast) + " END";
    }

    private static String when(String text, String pattern, String result) {
        return " WHEN " + text + " COLLATE \"C\" ~* '^(" + pattern + ")$' THEN " + result;
    }
}

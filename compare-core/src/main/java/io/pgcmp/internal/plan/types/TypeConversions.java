package io.pgcmp.internal.plan.types;

import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.TransferZone;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives values of different types a common text. Side 2 is right when it holds what its type makes of side 1's text
 * and nothing was lost, so the common text is equal just then. No value makes one of these expressions fail.
 */
public final class TypeConversions {
    private static final String[] MOMENTS = {"date", "timestamp", "timestamptz"};

    /** The timestamps that no time zone can move out of range. */
    public static final String INNER_TIMES = "BETWEEN '4713-01-01 BC' AND '294276-12-29'";

    /** On 13 numeric has no infinity. */
    private static final String INFINITIES = "'Infinity', '-Infinity'";

    /** AT TIME ZONE reads these as abbreviations without daylight saving, where the TimeZone setting reads zones. */
    private static final Map<String, String> ZONES =
            Map.of("CET", "Europe/Brussels", "MET", "Europe/Brussels", "EET", "Europe/Athens", "WET", "Europe/Lisbon");

    private final JsonbConversion jsonb;
    private final ValueTransfer transfer;
    private final Map<Side, TransferZone> zonesUsed = new TreeMap<>();

    public TypeConversions(Pair<ServerFacts> servers, ValueTransfer transfer) {
        jsonb = new JsonbConversion(servers);
        this.transfer = transfer;
    }

    /** Side 2's zone if it read timestamps into timestamptz; side 1's if it printed timestamptz for another type. */
    public Map<Side, TransferZone> zonesUsed() {
        return zonesUsed;
    }

    /** What the type's output function prints. A cast to text is something else for some types. */
    public static String text(DataType type, String value) {
        if (type.isBuiltIn() && !type.is("bool", "inet", "cidr", "bpchar", "xml", "char")) {
            return value + "::text";
        }
        return output(value);
    }

    public static String output(String value) {
        return "CASE WHEN num_nulls(" + value + ") = 0 THEN concat(" + value + ") END";
    }

    /** The common text on each side, or null where the values' own texts serve. */
    @Nullable
    public Pair<String> common(Pair<DataType> types, String value) {
        return common(types, Pair.of(side -> value));
    }

    private @Nullable Pair<String> common(Pair<DataType> types, Pair<String> values) {
        DataType from = types.side1();
        DataType to = types.side2();
        Pair<String> texts = Pair.of(side -> text(types.get(side), values.get(side)));
        if (from.kind() == to.kind()
                && !from.parts().isEmpty()
                && from.parts().size() == to.parts().size()) {
            return container(types, values);
        }
        if (from.is("json", "jsonb") && to.is("jsonb")) {
            return jsonb.common(texts, from.is("jsonb"));
        }
        if (isAmount(types)) {
            return Pair.of(side -> types.get(side).is("money")
                    ? shifted(values.get(side), 2 - transfer.money(side).digits())
                    : decimal(types.get(side), texts.get(side), false, INFINITIES));
        }
        if (from.sameAs(to) && (from.modifier() == to.modifier() || !from.is("numeric", "bpchar"))) {
            return null;
        }
        if (types.both(DataType::isNumber)) {
            return numbers(types, texts);
        }
        for (Side side : Side.values()) {
            if (types.get(side).holds("money")) {
                transfer.requirePlainMoney(side);
            }
        }
        if (from.holds("timestamptz")) {
            useZoneOfSide1();
        }
        if (types.both(type -> type.is(MOMENTS))) {
            return to.is("timestamptz")
                    ? new Pair<>(moment(values.side1(), " AT TIME ZONE " + zoneOfSide2()), texts.side2())
                    : values.map(value -> moment(value, ""));
        }
        if (from.is("time") && to.is("timetz")) {
            return new Pair<>(texts.side1(), timeOfDay(values.side2()));
        }
        if (types.both(type -> type.is("inet", "cidr"))) {
            return values.map(value -> value + "::inet::text");
        }
        if (types.both(type -> type.is("macaddr", "macaddr8"))) {
            return values.map(value -> value + "::macaddr8::text");
        }
        if (to.is("bool") && (from.isNumber() || from.is("bit", "varbit"))) {
            return new Pair<>(texts.side1(), values.side2() + "::bool::int4::text");
        }
        if (from.isNumber() && to.is("jsonb")) {
            return new Pair<>(decimal(from, texts.side1(), true, INFINITIES), texts.side2());
        }
        if (to.is("bpchar") && to.modifier() >= 4) {
            // Padding is no loss, but a string cut short is.
            String padded = "rpad(%1$s, greatest(length(%1$s), %2$d))".formatted(texts.side1(), to.modifier() - 4);
            return from.is("bpchar") ? values.map(value -> value + "::text") : new Pair<>(padded, texts.side2());
        }
        return null;
    }

    /** Whether money is compared by the amount that it stands for, and not by the integer that is stored. */
    boolean isAmount(Pair<DataType> types) {
        boolean from = types.side1().is("money");
        boolean to = types.side2().is("money");
        return (from && to) ? transfer.rescalesMoney() : ((from || to) && types.either(DataType::isNumber));
    }

    /** Side 1's amount as the text that stores it on side 2 in pgcmp's sessions; null where its own text does. */
    @Nullable
    public String rescaled(Pair<DataType> types, String value) {
        if (!isAmount(types)) {
            return null;
        }
        Pair<Integer> digits = Pair.of(
                side -> types.get(side).is("money") ? transfer.money(side).digits() : 2);
        return shifted(types.side1().is("money") ? value : value + "::text", digits.side2() - digits.side1());
    }

    /** The sessions' locale is C, in which money has two fraction digits whatever it has for the application. */
    private static String shifted(String value, int digits) {
        return trimmed(value + "::numeric * 1e" + digits);
    }

    /** A number's text without trailing zeros. 12 has no {@code trim_scale}; adding 0.0 makes sure of a decimal point. */
    private static String trimmed(String number) {
        return "rtrim(rtrim((" + number + " + 0.0)::text, '0'), '.')";
    }

    private static @Nullable Pair<String> numbers(Pair<DataType> types, Pair<String> texts) {
        if (types.both(type -> type.isInteger() || type.is("oid"))) {
            return null;
        }
        if (types.both(type -> type.is("float4", "float8"))) {
            return texts.map(text -> text + "::float8::text");
        }
        // Only a float has -0, which no other number turns into.
        return Pair.of(side ->
                decimal(types.get(side), texts.get(side), false, INFINITIES + (side == Side.ONE ? "" : ", '-0'")));
    }

    /** A number's text without an exponent. A float's text stays as it is if it is among those {@code kept}. */
    private static String decimal(DataType type, String text, boolean keepsDigits, String kept) {
        String exact = keepsDigits ? text + "::numeric::text" : trimmed(text + "::numeric");
        return type.is("float4", "float8")
                ? "CASE WHEN " + text + " IN (" + kept + ") THEN " + text + " ELSE " + exact + " END"
                : exact;
    }

    /** At the very ends of the range a conversion could overflow; there, and for infinity, the value stays as it is. */
    private static String moment(String value, String inZone) {
        return "CASE WHEN %1$s %3$s THEN (%1$s::timestamp%2$s)::text ELSE %1$s::text END"
                .formatted(value, inZone, INNER_TIMES);
    }

    /** A time of day got the offset of the day on which it arrived: its zone's in winter, or in summer. */
    private String timeOfDay(String value) {
        String offset = "extract(epoch FROM (date_trunc('year', now()) + '%d mon') AT TIME ZONE %s"
                + " - (date_trunc('year', now()) + '%1$d mon') AT TIME ZONE 'UTC')";
        return "CASE WHEN extract(timezone FROM %1$s) IN (%2$s, %3$s) THEN %1$s::time::text ELSE %1$s::text END"
                .formatted(value, offset.formatted(0, zoneOfSide2()), offset.formatted(6, zoneOfSide2()));
    }

    /** The plan makes it the sessions' zone. */
    public void useZoneOfSide1() {
        zonesUsed.computeIfAbsent(Side.ONE, transfer::zone);
    }

    public String zoneOfSide2() {
        String zone = zonesUsed.computeIfAbsent(Side.TWO, transfer::zone).name();
        return Sql.literal(ZONES.getOrDefault(zone, zone));
    }

    /** An array, range, multirange or composite needs converting only if something in it does. */
    private @Nullable Pair<String> container(Pair<DataType> types, Pair<String> values) {
        Pair<List<String>> parts = Pair.of(side -> new ArrayList<>());
        boolean converts = false;
        Pair<List<String>> sources = Pair.of(side -> parts(types.get(side), values.get(side)));
        for (int i = 0; i < sources.side1().size(); i++) {
            int place = i;
            Pair<DataType> partTypes = types.map(
                    type -> type.parts().get(Math.min(place, type.parts().size() - 1)));
            Pair<String> part = sources.map(each -> each.get(place));
            Pair<String> common = common(partTypes, part);
            converts |= common != null;
            for (Side side : Side.values()) {
                parts.get(side).add(common != null ? common.get(side) : text(partTypes.get(side), part.get(side)));
            }
        }
        return converts
                ? Pair.of(side -> assemble(types.get(side), values.get(side), String.join(", ", parts.get(side))))
                : null;
    }

    private static List<String> parts(DataType type, String value) {
        return switch (type.kind()) {
            case COMPOSITE ->
                type.labels().stream()
                        .map(field -> "(" + value + ")." + Sql.name(field))
                        .toList();
            case RANGE -> List.of("lower(" + value + ")", "upper(" + value + ")");
            default -> List.of("pgcmp_element");
        };
    }

    private static String assemble(DataType type, String value, String parts) {
        String elements = "ARRAY(SELECT %2$s FROM (SELECT unnest(%1$s) AS pgcmp_element) elements)::text";
        String whole = switch (type.kind()) {
            case COMPOSITE -> "ROW(%2$s)::text";
            case RANGE -> "ROW(isempty(%1$s), lower_inc(%1$s), %2$s, upper_inc(%1$s))::text";
            case ARRAY -> "concat(array_dims(%1$s), " + elements + ")";
            default -> elements;
        };
        return ("CASE WHEN num_nulls(%1$s) = 0 THEN " + whole + " END").formatted(value, parts);
    }
}

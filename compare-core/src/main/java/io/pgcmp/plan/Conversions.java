package io.pgcmp.plan;

import io.pgcmp.catalog.ServerFacts;
import io.pgcmp.catalog.Type;
import io.pgcmp.catalog.Zone;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import io.pgcmp.model.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives values of different types a common text. Side 2 is right when it holds what its type makes of side 1's text
 * and nothing was lost, so the common text is equal just then. No value makes one of these expressions fail.
 */
final class Conversions {
    private static final String[] MOMENTS = {"date", "timestamp", "timestamptz"};

    /** AT TIME ZONE reads these as abbreviations without daylight saving, where the TimeZone setting reads zones. */
    private static final Map<String, String> ZONES =
            Map.of("CET", "Europe/Brussels", "MET", "Europe/Brussels", "EET", "Europe/Athens", "WET", "Europe/Lisbon");

    private final ServerFacts server1;
    private final Function<Side, Zone> zones;
    private final Map<Side, Zone> zonesUsed = new TreeMap<>();

    Conversions(ServerFacts server1, Function<Side, Zone> zones) {
        this.server1 = server1;
        this.zones = zones;
    }

    /** Side 2's zone if it read timestamps into timestamptz; side 1's if it printed timestamptz for another type. */
    Map<Side, Zone> zonesUsed() {
        return zonesUsed;
    }

    /** What the type's output function prints. A cast to text is something else for some types. */
    static String text(Type type, String value) {
        if (type.isBuiltIn() && !type.is("bool", "inet", "cidr", "bpchar", "xml", "char")) {
            return value + "::text";
        }
        return "CASE WHEN num_nulls(" + value + ") = 0 THEN concat(" + value + ") END";
    }

    /** The common text on each side, or null where the values' own texts serve. */
    @Nullable
    Pair<String> common(Pair<Type> types, String value) {
        return common(types, Pair.of(side -> value));
    }

    private @Nullable Pair<String> common(Pair<Type> types, Pair<String> values) {
        Type from = types.side1();
        Type to = types.side2();
        Pair<String> texts = Pair.of(side -> text(types.get(side), values.get(side)));
        if (from.kind() == to.kind()
                && !from.parts().isEmpty()
                && from.parts().size() == to.parts().size()) {
            return container(types, values);
        }
        if (from.sameAs(to) && (from.modifier() == to.modifier() || !from.is("numeric", "bpchar"))) {
            return null;
        }
        if (types.both(Type::isNumber)) {
            return numbers(types, texts);
        }
        if (from.holds("timestamptz")) {
            zonesUsed.computeIfAbsent(Side.ONE, zones); // The plan makes it the sessions' zone.
        }
        if (types.both(type -> type.is(MOMENTS))) {
            return to.is("timestamptz")
                    ? new Pair<>(moment(values.side1(), " AT TIME ZONE " + zoneOfSide2()), texts.side2())
                    : values.map(value -> moment(value, ""));
        }
        if (from.is("json") && to.is("jsonb")) {
            return new Pair<>(jsonb(texts.side1()), texts.side2());
        }
        if (types.both(type -> type.is("inet", "cidr"))) {
            return values.map(value -> value + "::inet::text");
        }
        if (to.is("bpchar") && to.modifier() >= 4) {
            // Padding is no loss, but a string cut short is.
            String padded = "rpad(%1$s, greatest(length(%1$s), %2$d))".formatted(texts.side1(), to.modifier() - 4);
            return from.is("bpchar") ? values.map(value -> value + "::text") : new Pair<>(padded, texts.side2());
        }
        return null;
    }

    private static @Nullable Pair<String> numbers(Pair<Type> types, Pair<String> texts) {
        if (types.both(type -> type.isInteger() || type.is("oid"))) {
            return null;
        }
        if (types.both(type -> type.is("float4", "float8"))) {
            return texts.map(text -> text + "::float8::text");
        }
        // A numeric without a modifier keeps the digits that it is given; any other type has its own.
        boolean keepsDigits = types.side2().is("numeric") && types.side2().modifier() < 0;
        return Pair.of(side -> {
            String text = texts.get(side);
            String exact = keepsDigits ? text + "::numeric::text" : "trim_scale(" + text + "::numeric)::text";
            // On 13 numeric has no infinity. Only a float has -0, which no other number turns into.
            String kept = side == Side.ONE ? "'Infinity', '-Infinity'" : "'Infinity', '-Infinity', '-0'";
            return types.get(side).is("float4", "float8")
                    ? "CASE WHEN " + text + " IN (" + kept + ") THEN " + text + " ELSE " + exact + " END"
                    : exact;
        });
    }

    /** At the very ends of the range a conversion could overflow; there, and for infinity, the value stays as it is. */
    private static String moment(String value, String inZone) {
        return "CASE WHEN %1$s BETWEEN '4713-01-01 BC' AND '294276-12-29' THEN (%1$s::timestamp%2$s)::text ELSE %1$s::text END"
                .formatted(value, inZone);
    }

    private String zoneOfSide2() {
        String zone = zonesUsed.computeIfAbsent(Side.TWO, zones).name();
        return Sql.literal(ZONES.getOrDefault(zone, zone));
    }

    /** JSON that jsonb would refuse stays as it is, and so differs from anything that side 2 can hold. */
    private String jsonb(String text) {
        String valid = server1.majorVersion() >= 16
                ? "pg_input_is_valid(" + text + ", 'jsonb')"
                : "NOT " + refused(text + " COLLATE \"C\"");
        return "CASE WHEN " + valid + " THEN " + text + "::jsonb::text ELSE " + text + " END";
    }

    /** Finds the escapes and numbers that jsonb cannot hold. Cheap tests guard the costly ones. */
    private String refused(String json) {
        boolean unicode = server1.encoding().equals("UTF8");
        String harmless = "\\\\[^u]" + (unicode ? "|\\\\u[dD][89abAB]..\\\\u[dD][c-fC-F].." : "");
        String bad = unicode ? "[dD][89a-fA-F]" : server1.encoding().equals("LATIN1") ? "(?!00)" : "(?!00[0-7])";
        return """
                (strpos(%1$s, %2$s) > 0 AND regexp_replace(%1$s, %3$s, '', 'g') ~ %4$s \
                OR (%1$s ~ '[0-9][eE][-+]?[0-9]{5}' OR octet_length(%1$s) > 16383) \
                AND regexp_replace(%1$s, %5$s, '', 'g') ~ '[0-9][eE]([+]?0*[1-9][0-9]{5}|-0*([1-9][0-9]{5}|1[6-9][0-9]{3}|[2-9][0-9]{4}))' \
                OR octet_length(%1$s) > 16383 \
                AND strpos(translate(regexp_replace(%1$s, %5$s, '', 'g'), '123456789', '000000000'), repeat('0', 16384)) > 0)""".formatted(
                        json,
                        Sql.literal("\\u"),
                        Sql.literal(harmless),
                        Sql.literal("\\\\u(0000|" + bad + ")"),
                        Sql.literal("\"([^\"\\\\]|\\\\.)*\""));
    }

    /** An array, range, multirange or composite needs converting only if something in it does. */
    private @Nullable Pair<String> container(Pair<Type> types, Pair<String> values) {
        Pair<List<String>> parts = Pair.of(side -> new ArrayList<>());
        boolean converts = false;
        Pair<List<String>> sources = Pair.of(side -> parts(types.get(side), values.get(side)));
        for (int i = 0; i < sources.side1().size(); i++) {
            int place = i;
            Pair<Type> partTypes = types.map(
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

    private static List<String> parts(Type type, String value) {
        return switch (type.kind()) {
            case COMPOSITE ->
                type.labels().stream()
                        .map(field -> "(" + value + ")." + Sql.name(field))
                        .toList();
            case RANGE -> List.of("lower(" + value + ")", "upper(" + value + ")");
            default -> List.of("pgcmp_element");
        };
    }

    private static String assemble(Type type, String value, String parts) {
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

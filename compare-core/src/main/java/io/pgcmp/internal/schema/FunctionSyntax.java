package io.pgcmp.internal.schema;

import static io.pgcmp.internal.schema.PrintedSql.has;
import static io.pgcmp.internal.schema.SqlTerm.parentheses;
import static io.pgcmp.internal.schema.SqlTerm.split;
import static io.pgcmp.internal.schema.SqlTerm.word;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Since 14, the functions that SQL gives a syntax of their own are printed in it. This turns them back into calls. */
final class FunctionSyntax {
    private static final Map<String, String> TRIM_FUNCTIONS =
            Map.of("BOTH", "btrim", "LEADING", "ltrim", "TRAILING", "rtrim");

    private FunctionSyntax() {}

    static List<SqlTerm> asCalls(List<SqlTerm> terms) {
        List<SqlTerm> result = new ArrayList<>();
        for (int at = 0; at < terms.size(); at++) {
            SqlTerm term = terms.get(at);
            int name = at;
            at += term.is("COLLATION") && has(terms, at + 1, "FOR") ? 1 : 0;
            List<SqlTerm> call = !term.isGroup() && has(terms, at + 1, "(")
                    ? afterKeyword(term.text(), terms.get(at + 1).inside())
                    : null;
            if (call != null) {
                result.addAll(call);
                at++;
            } else {
                result.addAll(term.is("(") ? inParentheses(term) : List.of(term));
                at = name;
            }
        }
        return result;
    }

    private static @Nullable List<SqlTerm> afterKeyword(String keyword, List<SqlTerm> inside) {
        List<List<SqlTerm>> parts = split(inside, "FROM", "FOR", "PLACING", "IN", "SIMILAR", "ESCAPE");
        return switch (keyword) {
            case "EXTRACT" -> call("date_part", List.of(textConstant(inside.get(0)), parts.get(parts.size() - 1)));
            case "SUBSTRING", "OVERLAY" -> call(keyword.toLowerCase(Locale.ROOT), parts);
            case "POSITION" -> call("position", List.of(within(inside, inside.size() - 1), within(inside, 0)));
            case "TRIM" -> trim(parts);
            case "COLLATION" -> call("pg_collation_for", parts);
            case "NORMALIZE" -> normalize(split(inside, ","));
            case "XMLEXISTS" -> call("xmlexists", List.of(within(inside, 0), within(inside, inside.size() - 1)));
            // Before 13, SIMILAR TO called this function, with NULL for no ESCAPE.
            case "similar_escape" ->
                call(
                        "similar_to_escape",
                        split(inside, ",").stream()
                                .filter(argument -> !has(argument, 0, "NULL"))
                                .toList());
            default -> null;
        };
    }

    private static List<SqlTerm> trim(List<List<SqlTerm>> parts) {
        List<SqlTerm> before = parts.get(0);
        List<SqlTerm> text = parts.get(parts.size() - 1);
        List<SqlTerm> characters = before.subList(1, before.size());
        return call(
                TRIM_FUNCTIONS.getOrDefault(before.get(0).text(), "btrim"),
                characters.isEmpty() ? List.of(text) : List.of(text, characters));
    }

    private static List<SqlTerm> normalize(List<List<SqlTerm>> arguments) {
        List<SqlTerm> text = arguments.get(0);
        return call(
                "normalize",
                arguments.size() == 1
                        ? List.of(text)
                        : List.of(text, textConstant(arguments.get(1).get(0))));
    }

    private static List<SqlTerm> inParentheses(SqlTerm group) {
        List<SqlTerm> inside = group.inside();
        List<List<SqlTerm>> zoned = split(inside, "AT");
        if (zoned.size() == 2 && has(zoned.get(1), 1, "ZONE")) {
            return call("timezone", List.of(zoned.get(1).subList(2, zoned.get(1).size()), zoned.get(0)));
        }
        if (inside.size() == 3 && has(inside, 1, "OVERLAPS")) {
            return call("overlaps", List.of(within(inside, 0), within(inside, 2)));
        }
        if (has(inside, inside.size() - 1, "NORMALIZED") && has(inside, 0, "(")) {
            List<SqlTerm> text = inside.get(0).inside();
            return call(
                    "is_normalized", inside.size() == 3 ? List.of(text) : List.of(text, textConstant(inside.get(2))));
        }
        // Some versions put parentheses around these once more where they are an index's key.
        boolean isCall = inside.size() == 2
                && Stream.of("timezone", "overlaps", "is_normalized").anyMatch(inside.get(0)::is);
        return isCall ? inside : List.of(group);
    }

    /** What the parentheses at this place hold. */
    private static List<SqlTerm> within(List<SqlTerm> terms, int at) {
        return terms.get(at).inside();
    }

    private static List<SqlTerm> textConstant(SqlTerm keyword) {
        return SqlTerm.parse((keyword.isString() ? keyword.text() : "'" + keyword.text() + "'") + "::text");
    }

    private static List<SqlTerm> call(String function, List<List<SqlTerm>> arguments) {
        return List.of(word(function), parentheses(SqlTerm.withCommas(arguments)));
    }

    /**
     * EXTRACT gives a double precision before 14 and a numeric since, so the same statement gets other casts to these
     * types on it and beside it. A query's other columns are not beside it.
     */
    static List<SqlTerm> withOneNumberType(List<SqlTerm> terms) {
        if (!extracts(terms)) {
            return terms;
        }
        boolean isQuery = terms.stream().anyMatch(term -> term.is("SELECT"));
        List<SqlTerm> result = new ArrayList<>();
        for (int at = 0; at < terms.size(); at++) {
            SqlTerm term = terms.get(at);
            if (term.is("(")
                    && isNumberCast(terms, at + 1)
                    && (!isQuery
                            || extracts(term.inside())
                            || String.join("", SqlTerm.flatten(term.inside())).matches("[0-9.]+"))) {
                result.addAll(term.inside());
                at = PrintedSql.endOfCast(terms, at + 1) - 1;
            } else {
                result.add(term);
            }
        }
        return result;
    }

    private static boolean isNumberCast(List<SqlTerm> terms, int at) {
        String cast = String.join(" ", SqlTerm.flatten(terms.subList(at, PrintedSql.endOfCast(terms, at))));
        return cast.equals(":: numeric") || cast.equals(":: double precision");
    }

    /** Once it has been cast to another type, it has that type on every version. */
    private static boolean extracts(List<SqlTerm> terms) {
        return IntStream.range(0, terms.size())
                .filter(at -> !has(terms, at + 1, "::") || isNumberCast(terms, at + 1))
                .anyMatch(at ->
                        has(terms, at, "date_part") || extracts(terms.get(at).inside()));
    }
}

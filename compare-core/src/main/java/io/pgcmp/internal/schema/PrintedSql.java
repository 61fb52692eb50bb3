package io.pgcmp.internal.schema;

import static io.pgcmp.internal.schema.SqlTerm.parentheses;
import static io.pgcmp.internal.schema.SqlTerm.split;
import static io.pgcmp.internal.schema.SqlTerm.word;

import io.pgcmp.model.Pair;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tells whether two servers have printed the same SQL. One definition prints differently after a dump and restore, and
 * on another major version; each rule here undoes one such change.
 */
final class PrintedSql {
    /** How two texts compare. */
    enum Likeness {
        SAME,
        /** They differ only in ways that a dump and restore can bring about, but that can also matter. */
        UNCERTAIN,
        DIFFERENT
    }

    private final Pair<Integer> versions;

    PrintedSql(Pair<Integer> versions) {
        this.versions = versions;
    }

    /** Whether one side is older than this major version and the other is not. */
    boolean straddles(int version) {
        return !versions.map(own -> own >= version).same();
    }

    Likeness compare(String side1, String side2) {
        Pair<List<SqlTerm>> terms = new Pair<>(side1, side2).map(this::canonical);
        // A restored date_part stays one. Only the same EXTRACT, run on both sides, has another type on each.
        if (straddles(14) && (side1.contains("EXTRACT(") || side2.contains("EXTRACT("))) {
            terms = terms.map(each -> everywhere(each, FunctionSyntax::withOneNumberType));
        }
        if (agree(terms)) {
            return Likeness.SAME;
        }
        return agree(terms.map(each -> everywhere(each, PrintedSql::withoutLabels)))
                ? Likeness.UNCERTAIN
                : Likeness.DIFFERENT;
    }

    private List<SqlTerm> canonical(String sql) {
        List<SqlTerm> terms = everywhere(SqlTerm.parse(sql), PrintedSql::withoutCatalogSchema);
        terms = everywhere(terms, PrintedSql::withoutNoiseWords);
        // A view's column names are an attribute of their own.
        terms = withoutColumnNames(terms);
        terms = everywhere(terms, PrintedSql::withCastElements);
        terms = everywhere(terms, each -> flattened(flattened(each, "AND"), "OR"));
        return straddles(13) || straddles(14) ? everywhere(terms, FunctionSyntax::asCalls) : terms;
    }

    /** Applies a rule inside every group, innermost first, and then to the terms themselves. */
    static List<SqlTerm> everywhere(List<SqlTerm> terms, UnaryOperator<List<SqlTerm>> rule) {
        return rule.apply(terms.stream()
                .map(term -> term.isGroup() ? new SqlTerm(term.text(), everywhere(term.inside(), rule)) : term)
                .toList());
    }

    static boolean has(List<SqlTerm> terms, int at, String token) {
        return at >= 0 && at < terms.size() && terms.get(at).is(token);
    }

    /** A function's bare name is qualified where this version has overloaded it. */
    private static List<SqlTerm> withoutCatalogSchema(List<SqlTerm> terms) {
        List<SqlTerm> result = new ArrayList<>();
        for (int at = 0; at < terms.size(); at++) {
            if (has(terms, at, "pg_catalog") && has(terms, at + 1, ".")) {
                at++;
            } else {
                result.add(terms.get(at));
            }
        }
        return result;
    }

    /** {@code varchar IN (a, b)} prints as {@code (ARRAY[a, b])::text[]}, which is read as {@code ARRAY[(a)::text, (b)::text]}. */
    private static List<SqlTerm> withCastElements(List<SqlTerm> terms) {
        List<SqlTerm> result = new ArrayList<>();
        for (int at = 0; at < terms.size(); at++) {
            List<SqlTerm> array = terms.get(at).inside();
            int end = endOfCast(terms, at + 1);
            if (array.size() == 2
                    && has(array, 0, "ARRAY")
                    && has(array, 1, "[")
                    && end > at + 1
                    && has(terms, end - 1, "[")) {
                List<SqlTerm> cast = terms.subList(at + 1, end - 1);
                List<List<SqlTerm>> elements = new ArrayList<>();
                for (List<SqlTerm> element : split(array.get(1).inside(), ",")) {
                    elements.add(Stream.concat(Stream.of(parentheses(element)), cast.stream())
                            .toList());
                }
                result.add(word("ARRAY"));
                result.add(new SqlTerm("[", SqlTerm.withCommas(elements)));
                at = end - 1;
            } else {
                result.add(terms.get(at));
            }
        }
        return result;
    }

    /** Where the cast that begins here ends, or the same place if none does. Keywords are printed in capitals, types are not. */
    static int endOfCast(List<SqlTerm> terms, int start) {
        if (!has(terms, start, "::")) {
            return start;
        }
        int end = start + 1;
        while (end < terms.size() && isPartOfType(terms.get(end))) {
            end++;
        }
        return end;
    }

    private static boolean isPartOfType(SqlTerm term) {
        char first = term.text().charAt(0);
        return Character.isLowerCase(first)
                || "_\".(".indexOf(first) >= 0
                || (term.is("[") && term.inside().isEmpty());
    }

    /** BETWEEN and IN print as {@code ((a AND b) AND c)}, which is read as {@code (a AND b AND c)}. */
    private static List<SqlTerm> flattened(List<SqlTerm> terms, String operator) {
        if (!has(terms, 0, "(") || !has(terms, 1, operator) || !terms.get(0).has(operator)) {
            return terms;
        }
        return Stream.concat(terms.get(0).inside().stream(), terms.stream().skip(1))
                .toList();
    }

    /** Words and doubled parentheses that only some versions print, and that change nothing. */
    private static List<SqlTerm> withoutNoiseWords(List<SqlTerm> terms) {
        List<SqlTerm> result = new ArrayList<>();
        for (int at = 0; at < terms.size(); at++) {
            if (has(terms, at, "NO") && has(terms, at + 1, "INDENT")) {
                at++;
            } else if (has(terms, at, "AS") && isServersColumnName(terms, at + 1)) {
                at++;
            } else if (has(terms, at, "(") && isDoubled(terms.get(at).inside())) {
                result.add(terms.get(at).inside().get(0));
            } else if (has(terms, at, "(") && has(terms, at - 2, "FETCH")) {
                result.addAll(terms.get(at).inside());
            } else if (has(terms, at, "TRUE") && has(terms, at - 1, "ON")) {
                result.add(parentheses(List.of(word("true"))));
            } else if (!has(terms, at, "AS") || !followsTarget(terms, at)) {
                result.add(terms.get(at));
            }
        }
        return result;
    }

    /** Around a list they matter: {@code ROLLUP((a, b))} is not {@code ROLLUP(a, b)}. */
    private static boolean isDoubled(List<SqlTerm> inside) {
        return inside.size() == 1
                && has(inside, 0, "(")
                && (!inside.get(0).has(",") || inside.get(0).has("SELECT"));
    }

    /** A constant's column is called ?column?, or before 15 bool if it is true or false. A view's own are compared apart. */
    private static boolean isServersColumnName(List<SqlTerm> terms, int at) {
        return has(terms, at, "\"?column?\"")
                || (has(terms, at, "bool") && (has(terms, at - 2, "true") || has(terms, at - 2, "false")));
    }

    /** Whether this place is just after the table that a statement writes to, where its alias stands. */
    private static boolean followsTarget(List<SqlTerm> terms, int at) {
        return has(terms, at - 2, ".")
                && Stream.of("UPDATE", "INTO", "FROM", "ONLY").anyMatch(word -> has(terms, at - 4, word));
    }

    /** Reading a definition back can add casts to a string or a NULL, and give a subquery's column another name. */
    private static List<SqlTerm> withoutLabels(List<SqlTerm> terms) {
        List<SqlTerm> result = new ArrayList<>();
        for (int at = 0; at < terms.size(); at++) {
            SqlTerm term = terms.get(at);
            int end = endOfCast(terms, at + 1);
            List<SqlTerm> inside = term.inside();
            if (term.is("(")
                    && !inside.isEmpty()
                    && inside.get(0).isStringOrNull()
                    && endOfCast(inside, 1) == inside.size()) {
                result.addAll(inside);
                at = end - 1;
            } else if (term.isStringOrNull()
                    && end == at + 3
                    && (has(terms, at + 2, "text") || has(terms, at + 2, "unknown"))) {
                result.add(term);
                at = end - 1;
            } else {
                result.add(term);
            }
        }
        return withoutColumnNames(result);
    }

    private static List<SqlTerm> withoutColumnNames(List<SqlTerm> terms) {
        IntPredicate isAs = at -> has(terms, 0, "SELECT") && has(terms, at, "AS") && !has(terms, at + 1, "(");
        return IntStream.range(0, terms.size())
                .filter(at -> !isAs.test(at) && !isAs.test(at - 1))
                .mapToObj(terms::get)
                .toList();
    }

    private boolean agree(Pair<List<SqlTerm>> terms) {
        Pair<List<String>> tokens = terms.map(SqlTerm::flatten);
        if (tokens.same() || !straddles(16)) {
            return tokens.same();
        }
        return versions.side1() < 16
                ? agreeButForQualifier(tokens.side1(), tokens.side2())
                : agreeButForQualifier(tokens.side2(), tokens.side1());
    }

    /**
     * Since 16 a view of one table prints its columns without that table's name. A join's tables are printed in
     * parentheses, and there a bare name is another column: the one that USING merges.
     */
    private static boolean agreeButForQualifier(List<String> older, List<String> newer) {
        Set<String> dropped = new HashSet<>();
        Set<String> relations = new HashSet<>();
        int matched = 0;
        int depth = 0;
        for (int at = 0; at < older.size(); at++) {
            boolean qualifies = isAt(older, at + 1, ".");
            if (isAt(newer, matched, older.get(at)) && qualifies == isAt(newer, matched + 1, ".")) {
                matched++;
                depth += isAt(older, at, "(") ? 1 : isAt(older, at, ")") ? -1 : 0;
                if (!qualifies && depth == 0) {
                    relations.add(older.get(at).equals("XMLTABLE") ? "xmltable" : older.get(at));
                }
            } else if (qualifies && !isAt(older, at + 3, "(") && !isAt(older, at - 1, "::")) {
                dropped.add(older.get(at));
                at++;
            } else {
                return false;
            }
        }
        return matched == newer.size() && dropped.size() == 1 && relations.containsAll(dropped);
    }

    static boolean isAt(List<String> tokens, int at, String token) {
        return at >= 0 && at < tokens.size() && tokens.get(at).equals(token);
    }
}

package io.pgcmp.internal.plan;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A short form of the OR of partitions' conditions, as the server prints them. A server would test each row against each
 * bound in turn, and might probe an index to plan for each. So conditions that differ only in one key's values become one
 * list, and those that differ only in one key's range are joined where they meet. Anything else is left as it is.
 */
final class PartitionUnion {
    /** The conditions around one on a key, which must be alike for two to be merged. */
    private record Context(List<String> before, String key, List<String> after) {}

    private static final Pattern TOKEN = Pattern.compile("'[^']*'|\"[^\"]*\"|[()]| AND | OR ");
    private static final String CONSTANT = "(?:[\\d.]++|(?:'[^']*')++::(?:[\\w .]|\"[^\"]*\"|\\([\\d,]+\\))++)";

    private static final Pattern VALUES =
            Pattern.compile("(?s)\\((.+) = (?:(%1$s)|ANY \\(ARRAY\\[((?:%1$s(?:, )?)++)]\\))\\)".formatted(CONSTANT));

    private static final Pattern RANGE =
            Pattern.compile("(?s)\\((.+) >= (%1$s)\\) AND \\(\\1 < (%1$s)\\)".formatted(CONSTANT));

    private PartitionUnion() {}

    static String of(List<String> conditions) {
        List<String> lists =
                merge(conditions.stream().map(PartitionUnion::shortened).toList(), VALUES, 1, PartitionUnion::list);
        return conditions.isEmpty() ? "(false)" : join(merge(lists, RANGE, 2, PartitionUnion::ranges), " OR ");
    }

    /** A default partition's condition has an OR of all its siblings' bounds inside. */
    private static String shortened(String sql) {
        List<String> all = operands(sql, " AND ");
        if (all.size() > 1) {
            return join(all.stream().map(PartitionUnion::shortened).toList(), " AND ");
        }
        List<String> any = operands(sql, " OR ");
        String one = any.get(0);
        if (any.size() > 1) {
            return of(any);
        }
        return one.startsWith("(NOT (")
                ? "(NOT " + shortened(one.substring("(NOT ".length(), one.length() - 1)) + ")"
                : one;
    }

    /** Merges on the last place in each condition where so many terms of its AND match the pattern. */
    private static List<String> merge(
            List<String> conditions, Pattern pattern, int width, BiFunction<String, List<MatchResult>, String> union) {
        List<String> merged = new ArrayList<>();
        Map<Context, List<MatchResult>> alike = new LinkedHashMap<>();
        for (String condition : conditions) {
            List<String> terms = operands(condition, " AND ");
            Matcher matcher = pattern.matcher("");
            int at = terms.size() - width;
            while (at >= 0
                    && !matcher.reset(String.join(" AND ", terms.subList(at, at + width)))
                            .matches()) {
                at--;
            }
            if (at < 0) {
                merged.add(condition);
            } else {
                Context context =
                        new Context(terms.subList(0, at), matcher.group(1), terms.subList(at + width, terms.size()));
                alike.computeIfAbsent(context, first -> new ArrayList<>()).add(matcher);
            }
        }
        alike.forEach((context, matches) -> {
            List<String> terms = new ArrayList<>(context.before);
            terms.add(matches.size() == 1 ? matches.get(0).group() : union.apply(context.key, matches));
            terms.addAll(context.after);
            merged.add(join(terms, " AND "));
        });
        return merged;
    }

    private static String list(String key, List<MatchResult> matches) {
        return matches.stream()
                .map(match -> match.group(match.group(2) == null ? 3 : 2))
                .collect(joining(", ", "(" + key + " IN (", "))"));
    }

    /** No two of the ranges overlap and none is empty, so bounds need only be compared as text, for equality. */
    private static String ranges(String key, List<MatchResult> matches) {
        Map<String, String> ends = new LinkedHashMap<>();
        matches.forEach(match -> ends.put(match.group(2), match.group(3)));
        Set<String> continued = Set.copyOf(ends.values());
        List<String> ranges = new ArrayList<>();
        ends.forEach((start, end) -> {
            if (!continued.contains(start)) {
                String last = end;
                while (ends.containsKey(last)) {
                    last = ends.get(last);
                }
                ranges.add("((" + key + " >= " + start + ") AND (" + key + " < " + last + "))");
            }
        });
        return join(ranges, " OR ");
    }

    /** What the operator joins inside the outer parentheses; or else the condition alone, in one pair of them. */
    private static List<String> operands(String sql, String operator) {
        List<String> operands = new ArrayList<>();
        int depth = 0;
        int start = 1;
        int firstClosed = 0;
        for (Matcher token = TOKEN.matcher(sql); token.find(); ) {
            if (token.group().equals("(")) {
                depth++;
            } else if (token.group().equals(")") && --depth == 1 && firstClosed == 0) {
                firstClosed = token.end();
            } else if (depth == 1 && token.group().equals(operator)) {
                operands.add(sql.substring(start, token.start()));
                start = token.end();
            }
        }
        String last = sql.substring(start, sql.length() - 1);
        if (operands.isEmpty()) {
            return sql.startsWith("((") && firstClosed == sql.length() - 1 ? operands(last, operator) : List.of(sql);
        }
        operands.add(last);
        return operands;
    }

    private static String join(List<String> operands, String operator) {
        return operands.size() == 1 ? operands.get(0) : "(" + String.join(operator, operands) + ")";
    }
}

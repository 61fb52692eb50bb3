package io.pgcmp.internal.plan.types;

import io.pgcmp.internal.catalog.Column;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An expression as the server prints it with only {@code pg_catalog} in its search path: every operation is in
 * parentheses, every string has a cast, and all that is not built in has a schema.
 */
public record DeparsedExpression(String sql) {
    private static final Pattern SCHEMA = Pattern.compile("\\.[\\p{L}_\"]|OPERATOR\\(");

    private static final Pattern SESSION = Pattern.compile(
            "\\b(CURRENT_(USER|ROLE|CATALOG|SCHEMA)|SESSION_USER|SYSTEM_USER|USER)\\b|\\b(current_setting|random)\\(");

    private static final Pattern TEXT_CAST = Pattern.compile("::(text|character|bpchar|name)\\b");

    /** An ordering, a match of regular expressions or without case, or a function. Not {@code <>}, {@code ->} or LIKE. */
    private static final Pattern COLLATING = Pattern.compile(" ([<>]=?|!?~\\*?|!?~~\\*) |[\\w\"]\\(");

    private static final Pattern TODAY = Pattern.compile("\\b(CURRENT_DATE|LOCALTIME)");
    private static final Pattern INSTANT = Pattern.compile("\\bnow\\(|CURRENT_TIMESTAMP|::timestamp with time zone");
    private static final Pattern LOCAL_TIME =
            Pattern.compile("::(date|time(stamp)? without)\\b|\\b(date|date_trunc|date_part|EXTRACT|to_char)\\(");
    private static final Pattern OWN_ZONE = Pattern.compile("AT TIME ZONE|\\btimezone\\(");

    private static final Pattern NESTING = Pattern.compile("\\b(CASE|COALESCE)\\b");
    private static final Pattern AND_OR = Pattern.compile(" (AND|OR) (?=([^\"]*\"[^\"]*\")*[^\"]*$)");

    public boolean mentions(Column column) {
        String mention = Pattern.quote(column.sql()) + "|(?<![\\w\":])" + Pattern.quote(column.name()) + "(?![\\w\"(])";
        return Pattern.compile(mention).matcher(withoutStrings()).find();
    }

    /** Whether it uses a function, operator, type or collation that may be another thing on another server. */
    public boolean usesOwnObjects() {
        return has(SCHEMA);
    }

    /** Whether its value depends on who evaluates it. */
    public boolean dependsOnSession() {
        return has(SESSION);
    }

    /** Whether it turns an instant into a local time, or back, in the session's time zone. */
    public boolean dependsOnZone(List<Column> columns) {
        return has(TODAY)
                || terms().anyMatch(term -> !term.has(OWN_ZONE)
                        && (term.has(INSTANT)
                                || term.uses(columns, each -> each.type().is("timestamptz")))
                        && (term.has(LOCAL_TIME)
                                || term.uses(columns, each -> each.type().is("timestamp", "date"))));
    }

    /** Its terms that may have another value under another deterministic collation. */
    public List<DeparsedExpression> collatingTerms(List<Column> columns) {
        return terms().filter(term -> term.has(COLLATING)
                        && (term.has(TEXT_CAST) || term.uses(columns, each -> each.collation() != null)))
                .toList();
    }

    /** What stands between AND and OR, unless those may be inside another expression. */
    private Stream<DeparsedExpression> terms() {
        return has(NESTING)
                ? Stream.of(this)
                : AND_OR.splitAsStream(withoutStrings()).map(DeparsedExpression::new);
    }

    private boolean uses(List<Column> columns, Predicate<Column> kind) {
        return columns.stream().filter(kind).anyMatch(this::mentions);
    }

    /** Looks outside strings and quoted names. */
    private boolean has(Pattern pattern) {
        return pattern.matcher(withoutStrings().replaceAll("\"[^\"]*\"", "\"\""))
                .find();
    }

    private String withoutStrings() {
        return sql.replaceAll("(\"[^\"]*\")|'[^']*'", "$1");
    }
}

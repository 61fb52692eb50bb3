package io.pgcmp.internal.plan.types;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.NameMap;
import io.pgcmp.internal.text.NameList;
import io.pgcmp.internal.text.Sql;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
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

    /** A string, a type, a collation, a function or a schema; or else, as group 1, a column. Keywords are in capitals. */
    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*+'|EXTRACT\\(\\w++|(?:::| COLLATE )(?:NAME\\.)?NAME(?:\\([\\d,]++\\))?(?: varying| precision| with(?:out)? time zone)?|NAME(?:\\.NAME|\\()|(NAME)"
                    .replace("NAME", "(?:(?:\"[^\"]*+\")++|[\\w$]++)"));

    /** An expression of side 2 with its columns under side 1's names. */
    public DeparsedExpression onSide1(NameMap.ColumnNames names) {
        return new DeparsedExpression(TOKEN.matcher(sql).replaceAll(token -> {
            String name = token.group(1);
            if (name == null || !(name.startsWith("\"") || name.equals(NameList.fold(name)))) {
                return "$0";
            }
            String own =
                    name.startsWith("\"") ? name.substring(1, name.length() - 1).replace("\"\"", "\"") : name;
            String other = names.onSide1(own);
            // Quoted always, since it may be a keyword.
            return other.equals(own) ? "$0" : Matcher.quoteReplacement(Sql.name(other));
        }));
    }

    /** The text without the quotes that a plain name may or may not have. */
    public String unquoted() {
        return sql.replaceAll("('[^']*')|\"([a-z_][a-z0-9_]*)\"", "$1$2");
    }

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

package io.pgcmp.internal.schema;

import io.pgcmp.internal.text.TableName;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A token of SQL that a server has printed, or a pair of parentheses or brackets with what lies between. Servers print
 * no comments and no dollar quotes in expressions.
 *
 * @param text the token, or the opening parenthesis or bracket
 */
record SqlTerm(String text, List<SqlTerm> inside) {
    static final Pattern TOKEN =
            Pattern.compile("'(?:[^']++|'')*+'|\"(?:[^\"]++|\"\")*+\"|[\\w$\\P{ASCII}]++|::|[-+*/<>=~!@#%^&|`?]++|\\S");

    static SqlTerm word(String text) {
        return new SqlTerm(text, List.of());
    }

    static SqlTerm parentheses(List<SqlTerm> inside) {
        return new SqlTerm("(", inside);
    }

    static List<SqlTerm> parse(String sql) {
        return parse(tokens(sql).iterator(), "");
    }

    /** As they are printed. */
    static List<String> tokens(String sql) {
        return TOKEN.matcher(sql).results().map(MatchResult::group).toList();
    }

    private static List<SqlTerm> parse(Iterator<String> tokens, String closing) {
        List<SqlTerm> terms = new ArrayList<>();
        while (tokens.hasNext()) {
            String token = tokens.next();
            if (token.equals(closing)) {
                break;
            }
            SqlTerm term = word(plainName(token));
            terms.add(term.isGroup() ? new SqlTerm(token, parse(tokens, term.closing())) : term);
        }
        return terms;
    }

    /** Each version quotes the names that are its keywords, so quotes that are needed for no other reason go. */
    static String withPlainNames(String sql) {
        return sql.indexOf('"') < 0
                ? sql
                : TOKEN.matcher(sql).replaceAll(token -> Matcher.quoteReplacement(plainName(token.group())));
    }

    /** Keywords are printed in capitals, so only true and false could be taken for a name. */
    private static String plainName(String token) {
        boolean quoted = token.length() > 1 && token.startsWith("\"");
        return quoted && !token.equals("\"true\"") && !token.equals("\"false\"")
                ? TableName.shown(unquoted(token))
                : token;
    }

    /** The name that a token stands for. */
    static String unquoted(String token) {
        return token.length() > 1 && token.startsWith("\"")
                ? token.substring(1, token.length() - 1).replace("\"\"", "\"")
                : token;
    }

    /** The tokens, in order. */
    static List<String> flatten(List<SqlTerm> terms) {
        List<String> tokens = new ArrayList<>();
        terms.forEach(term -> term.addTo(tokens));
        return tokens;
    }

    private void addTo(List<String> tokens) {
        tokens.add(text);
        if (isGroup()) {
            inside.forEach(term -> term.addTo(tokens));
            tokens.add(closing());
        }
    }

    /** The stretches between the terms that are one of these tokens. */
    static List<List<SqlTerm>> split(List<SqlTerm> terms, String... separators) {
        List<List<SqlTerm>> parts = new ArrayList<>();
        int start = 0;
        for (int at = 0; at <= terms.size(); at++) {
            if (at == terms.size() || List.of(separators).contains(terms.get(at).text)) {
                parts.add(terms.subList(start, at));
                start = at + 1;
            }
        }
        return parts;
    }

    static List<SqlTerm> withCommas(List<List<SqlTerm>> parts) {
        List<SqlTerm> terms = new ArrayList<>();
        for (List<SqlTerm> part : parts) {
            if (!terms.isEmpty()) {
                terms.add(word(","));
            }
            terms.addAll(part);
        }
        return terms;
    }

    boolean is(String token) {
        return text.equals(token);
    }

    boolean has(String token) {
        return inside.stream().anyMatch(term -> term.is(token));
    }

    boolean isString() {
        return text.charAt(0) == '\'';
    }

    boolean isStringOrNull() {
        return isString() || is("NULL");
    }

    boolean isGroup() {
        return is("(") || is("[");
    }

    private String closing() {
        return is("(") ? ")" : "]";
    }
}

package io.pgcmp.model;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One named setting. The command line, the audit file, the library and the option reference all take their names,
 * parsers and help from these.
 *
 * @param name the long name, without dashes
 * @param letter the short name, or empty
 * @param label what the value is called in help; empty for a flag
 * @param fallback the default as a user would type it, if there is one
 * @param parser reads one value; throws {@link IllegalArgumentException} with what it expected
 */
public record Option<T>(
        String name,
        String letter,
        String label,
        String help,
        boolean repeatable,
        @Nullable String fallback,
        Function<String, T> parser) {

    /** Starts an option from the way help shows it: {@code "-j --jobs N"}. */
    public static <T> Option<T> of(String usage, Function<String, T> parser, String help) {
        int dashes = usage.indexOf("--");
        int space = usage.indexOf(' ', dashes);
        return new Option<>(
                usage.substring(dashes + 2, space < 0 ? usage.length() : space),
                dashes == 0 ? "" : usage.substring(1, 2),
                space < 0 ? "" : usage.substring(space + 1),
                help,
                false,
                null,
                parser);
    }

    public static Option<Boolean> flag(String usage, String help) {
        return of(usage, choice(true, false), help).orElse("false");
    }

    /** A parser for one of a few values, by their text. */
    @SafeVarargs
    public static <T> Function<String, T> choice(T... values) {
        List<T> choices = new ArrayList<>();
        for (T value : values) {
            choices.add(value);
        }
        return text -> choices.stream()
                .filter(value -> value.toString().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("expected one of " + choices));
    }

    /** A parser for a whole number within bounds. */
    public static Function<String, Integer> between(int min, int max) {
        return text -> {
            long number = text.strip().matches("\\d{1,18}") ? Long.parseLong(text.strip()) : -1;
            if (number < min || number > max) {
                throw new IllegalArgumentException("expected a whole number from " + min + " to " + max);
            }
            return (int) number;
        };
    }

    public Option<T> repeated() {
        return new Option<>(name, letter, label, help, true, fallback, parser);
    }

    public Option<T> orElse(String text) {
        return new Option<>(name, letter, label, help, repeatable, text, parser);
    }

    public boolean isFlag() {
        return label.isEmpty();
    }

    T parse(String text) {
        try {
            if (text.isBlank()) {
                throw new IllegalArgumentException("the value is empty");
            }
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new PgcmpException("invalid value \"" + text + "\" for " + this + ": " + e.getMessage(), e);
        }
    }

    /** Written out because a record's own comparison costs milliseconds on first use. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Option<?> option && name.equals(option.name) && help.equals(option.help);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return "--" + name;
    }
}

package io.pgcmp.internal.text;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Comma lists of names, as typed after {@code --columns}. */
public final class NameList {
    private static final Pattern ITEM = Pattern.compile("\\G\\s*+(\"(?:[^\"]++|\"\")++\"|[^,\"]++)\\s*+(,|\\z)");

    private NameList() {}

    /** Splits at commas outside double quotes. The quotes stay, for {@link #find}. */
    public static List<String> split(String text) {
        List<String> names = new ArrayList<>();
        Matcher item = ITEM.matcher(text);
        while (item.find()) {
            names.add(item.group(1).strip());
            if (item.end() == text.length()) {
                return names;
            }
        }
        throw new IllegalArgumentException("expected names separated by commas, with any double quotes closed");
    }

    /** The name that was meant: a quoted one exactly; an unquoted one as typed, else in lower case as SQL reads it. */
    public static Optional<String> find(String typed, Collection<String> names) {
        Stream<String> readings = typed.startsWith("\"")
                ? Stream.of(typed.substring(1, typed.length() - 1).replace("\"\"", "\""))
                : Stream.of(typed, fold(typed));
        return readings.filter(names::contains).findFirst();
    }

    /** Lower case as the server does it for unquoted names: ASCII letters only. */
    public static String fold(String name) {
        char[] letters = name.toCharArray();
        for (int i = 0; i < letters.length; i++) {
            letters[i] = letters[i] < 128 ? Character.toLowerCase(letters[i]) : letters[i];
        }
        return new String(letters);
    }
}

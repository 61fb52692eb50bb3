package io.pgcmp.internal.schema;

import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Since 16 a collation's ICU locale is stored as a language tag: {@code de@collation=phonebook} as {@code de-u-co-phonebk}. */
final class IcuLocale {
    private static final Map<String, String> IN_A_TAG = Map.ofEntries(
            entry("collation", "co"),
            entry("colalternate", "ka"),
            entry("colbackwards", "kb"),
            entry("colcaselevel", "kc"),
            entry("colcasefirst", "kf"),
            entry("colnormalization", "kk"),
            entry("colnumeric", "kn"),
            entry("colreorder", "kr"),
            entry("colstrength", "ks"),
            entry("phonebook", "phonebk"),
            entry("traditional", "trad"),
            entry("dictionary", "dict"),
            entry("non-ignorable", "noignore"),
            entry("primary", "level1"),
            entry("secondary", "level2"),
            entry("tertiary", "level3"),
            entry("quaternary", "level4"),
            entry("identical", "identic"),
            entry("yes", "true"),
            entry("no", "false"));

    private IcuLocale() {}

    /** One spelling for all that mean the same. A word that is not known stays as it is. */
    static String canonical(String locale) {
        String[] parts = locale.toLowerCase(Locale.ROOT).replace('_', '-').split("@|-u-", 2);
        String language = parts[0].replaceFirst("\\..*", "");
        String keywords = Stream.of(parts.length == 1 ? new String[0] : parts[1].split("[;=]"))
                .map(word -> IN_A_TAG.getOrDefault(word, word))
                .collect(joining("-"));
        // A key has two letters, and its value is true unless one follows.
        return Stream.of(keywords.replace("-true", "").split("-(?=[a-z]{2}\\b)"))
                .sorted()
                .collect(joining(" ", (language.isEmpty() ? "und" : language) + " ", ""));
    }
}

package io.pgcmp.internal.audit.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the name that a mistyped one stands for. */
final class NameSuggester {
    private static final int MAX_LETTERS = 100;

    private NameSuggester() {}

    static @Nullable String hint(String typed, Collection<String> known) {
        String word = typed.substring(0, Math.min(typed.length(), MAX_LETTERS)).toLowerCase(Locale.ROOT);
        return known.stream()
                .min(Comparator.comparingInt(name -> distance(word, name)))
                .map(name -> "The nearest is \"" + name + "\".")
                .orElse(null);
    }

    /** How many letters must be added or removed, so that two which changed places cost no more than a wrong one. */
    private static int distance(String one, String other) {
        int[] row = IntStream.rangeClosed(0, other.length()).toArray();
        for (int i = 0; i < one.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < other.length(); j++) {
                int above = row[j + 1];
                row[j + 1] = one.charAt(i) == other.charAt(j) ? diagonal : 1 + Math.min(above, row[j]);
                diagonal = above;
            }
        }
        return row[other.length()];
    }
}

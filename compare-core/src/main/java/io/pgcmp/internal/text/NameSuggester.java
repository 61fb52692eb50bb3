package io.pgcmp.internal.text;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the name that a mistyped one stands for. */
public final class NameSuggester {
    private static final int MAX_LETTERS = 100;

    private NameSuggester() {}

    /** The nearest of a short list of names, however far it is. */
    public static @Nullable String hint(String typed, Collection<String> known) {
        return nearest(typed, known, MAX_LETTERS * 2)
                .map(name -> "The nearest is \"" + name + "\".")
                .orElse(null);
    }

    /** A name that is a slip or two away, as a sentence; null if there is none. */
    public static @Nullable String suggestion(String typed, Collection<String> known) {
        return nearest(typed, known).map(NameSuggester::suggest).orElse(null);
    }

    public static Optional<String> nearest(String typed, Collection<String> known) {
        return nearest(typed, known, Math.min(4, 1 + typed.length() / 3));
    }

    public static String suggest(String name) {
        return "Did you mean \"" + name + "\"?";
    }

    private static Optional<String> nearest(String typed, Collection<String> known, int maxDistance) {
        String word = typed.substring(0, Math.min(typed.length(), MAX_LETTERS)).toLowerCase(Locale.ROOT);
        ToIntFunction<String> distance = name -> distance(word, name.toLowerCase(Locale.ROOT));
        return known.stream()
                .min(Comparator.comparingInt(distance))
                .filter(name -> distance.applyAsInt(name) <= maxDistance);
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

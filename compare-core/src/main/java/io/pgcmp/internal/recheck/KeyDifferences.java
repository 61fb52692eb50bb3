package io.pgcmp.internal.recheck;

import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The differences under one key in sum. Without a unique key there can be any number.
 *
 * @param rows1 how many of them have a row on side 1
 * @param hash what the caller's function gives for them, added up
 */
public record KeyDifferences(Difference first, Difference last, long rows1, long rows2, int hash) {
    public static Iterable<KeyDifferences> of(Iterable<Difference> differences) {
        return of(differences, difference -> 0);
    }

    /** Those under one key must follow each other, as a comparison leaves them. */
    public static Iterable<KeyDifferences> of(Iterable<Difference> differences, ToIntFunction<Difference> hashing) {
        return () -> new Iterator<>() {
            private final Iterator<Difference> rest = differences.iterator();
            private @Nullable Difference ahead = rest.hasNext() ? rest.next() : null;

            @Override
            public boolean hasNext() {
                return ahead != null;
            }

            @Override
            public KeyDifferences next() {
                Difference first = Optional.ofNullable(ahead).orElseThrow();
                Difference last = first;
                long rows1 = 0;
                long rows2 = 0;
                int hash = 0;
                while (ahead != null && ahead.key().equals(first.key())) {
                    last = ahead;
                    rows1 += last.row1() == null ? 0 : 1;
                    rows2 += last.row2() == null ? 0 : 1;
                    hash += hashing.applyAsInt(last);
                    ahead = rest.hasNext() ? rest.next() : null;
                }
                return new KeyDifferences(first, last, rows1, rows2, hash);
            }
        };
    }

    public TextTuple key() {
        return TextTuple.of(first.key());
    }
}

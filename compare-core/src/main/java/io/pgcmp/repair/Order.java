package io.pgcmp.repair;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgcmp.compare.UnderKey;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Side;
import io.pgcmp.model.Texts;
import io.pgcmp.settle.Link;
import io.pgcmp.spool.Codec;
import io.pgcmp.spool.Scratch;
import io.pgcmp.spool.Spool;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/**
 * Puts a table's keys in an order in which no row wants a unique value that a later one gives up: deletes, plain
 * updates, rows that exchange values, then inserts. Rows that exchange values form a group, which no batch splits.
 */
final class Order {
    /**
     * A key to be mended.
     *
     * @param seen a hash of the differences that were found under it
     */
    record Candidate(Texts key, int seen) {}

    /** For groups of one. */
    private static final Codec<List<Candidate>> CODEC = new Codec<>() {
        @Override
        public void write(List<Candidate> group, Codec.Bytes out) {
            out.putTexts(group.get(0).key).putLong(group.get(0).seen);
        }

        @Override
        public List<Candidate> read(ByteBuffer in) {
            return List.of(new Candidate(requireNonNull(Codec.getTexts(in)), (int) in.getLong()));
        }
    };

    private final Mapping mapping;
    private final List<Traits.Index> contested;
    private final Map<Difference.Kind, Spool<List<Candidate>>> byKind = new HashMap<>();

    /** A union-find forest over the rows that change a contested value, and the first row to name each value. */
    private final List<Candidate> exchanging = new ArrayList<>();

    private final List<Integer> parents = new ArrayList<>();
    private final Map<Long, Integer> firstByValue = new HashMap<>();

    /** Uses only the differences' keys and kinds, except where time alone has settled them. */
    Order(Mapping mapping, Iterable<Difference> differences, Scratch scratch) {
        this.mapping = mapping;
        contested = mapping.contested();
        for (Difference.Kind kind : Difference.Kind.values()) {
            byKind.put(kind, new Spool<>(scratch, CODEC));
        }
        boolean timed = Link.of(mapping.plan()) == Link.TIMED;
        for (UnderKey found : UnderKey.of(differences, difference -> timed ? difference.hashCode() : 0)) {
            keys(found.first().kind()).add(List.of(new Candidate(found.key(), found.hash())));
        }
    }

    Spool<List<Candidate>> keys(Difference.Kind kind) {
        return requireNonNull(byKind.get(kind));
    }

    /** Keeps a key for {@link #exchanges}. Only these are held in memory. */
    synchronized void exchange(Candidate candidate, List<Difference> differences) {
        parents.add(exchanging.size());
        exchanging.add(candidate);
        differences.stream()
                .filter(difference -> mapping.kind(difference) == Edit.Kind.REPLACE)
                .forEach(this::link);
    }

    static int hash(List<Difference> differences) {
        return differences.stream().mapToInt(Difference::hashCode).sum();
    }

    /** Joins the latest row to every other that has, or is to have, one of its contested values. */
    private void link(Difference difference) {
        int row = exchanging.size() - 1;
        for (Traits.Index index : contested) {
            if (Collections.disjoint(index.columns(), difference.columns())) {
                continue;
            }
            for (Side side : Side.values()) {
                value(index, difference, side).ifPresent(value -> {
                    Integer first = firstByValue.putIfAbsent(value, row);
                    parents.set(root(row), root(first == null ? row : first));
                });
            }
        }
    }

    /** A hash that errs toward equal: an index may ignore case. Empty where NULL keeps the row out of anyone's way. */
    private Optional<Long> value(Traits.Index index, Difference difference, Side side) {
        Layout layout = mapping.plan().layout();
        List<@Nullable String> row = requireNonNull(side == Side.ONE ? difference.row1() : difference.row2());
        long hash = index.hashCode();
        for (String column : index.columns()) {
            int inKey = layout.key().indexOf(column);
            int inRow = layout.columns().indexOf(column);
            String value = inKey >= 0 ? difference.key().get(inKey) : inRow >= 0 ? row.get(inRow) : "";
            if (value == null && index.plain()) {
                return Optional.empty();
            }
            byte[] bytes =
                    String.valueOf(value).strip().toLowerCase(Locale.ROOT).getBytes(UTF_8);
            hash = 31 * hash + MurmurHash3.hash128x64(bytes)[0];
        }
        return Optional.of(hash);
    }

    private int root(int row) {
        int at = row;
        while (parents.get(at) != at) {
            parents.set(at, parents.get(parents.get(at)));
            at = parents.get(at);
        }
        return at;
    }

    synchronized Collection<List<Candidate>> exchanges() {
        Map<Integer, List<Candidate>> groups = new LinkedHashMap<>();
        for (int row = 0; row < exchanging.size(); row++) {
            groups.computeIfAbsent(root(row), root -> new ArrayList<>(2)).add(exchanging.get(row));
        }
        return groups.values();
    }
}

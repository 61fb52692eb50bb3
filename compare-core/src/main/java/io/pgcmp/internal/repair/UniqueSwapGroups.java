package io.pgcmp.internal.repair;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.repair.sql.WriteConstraints;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/** Groups the rows that change a unique value, so that one which wants a value is written with the one that has it. */
final class UniqueSwapGroups {
    /** A mention says that a row has or wants a value: the value's hash, with the row's number in the low bits. */
    private static final int ROW_BITS = 30;

    /** A value that more rows name, such as NULL or one that a partial index leaves out, cannot be unique. */
    private static final int MAX_MENTIONS = 32;

    private final ColumnMapping mapping;
    private final TempFile tempFile;
    private final List<WriteConstraints.ConstraintIndex> indexes;
    private final Spool<List<RepairCandidate>> rows;
    private final LongStream.Builder mentions = LongStream.builder();

    UniqueSwapGroups(ColumnMapping mapping, TempFile tempFile) {
        this.mapping = mapping;
        this.tempFile = tempFile;
        rows = RepairOrder.spool(tempFile);

        indexes = mapping.conflictingIndexes();
    }

    synchronized void add(RepairCandidate candidate, List<Difference> differences) {
        long row = rows.size();
        rows.add(List.of(candidate));
        for (Difference difference : differences) {
            for (WriteConstraints.ConstraintIndex index : indexes) {
                if (!Collections.disjoint(index.columns(), difference.columns())) {
                    for (Side side : Side.values()) {
                        value(index, difference, side).ifPresent(value -> mentions.add(value << ROW_BITS | row));
                    }
                }
            }
        }
    }

    /** A hash that errs toward equal: an index may ignore case. Empty where NULL keeps the row out of anyone's way. */
    private OptionalLong value(WriteConstraints.ConstraintIndex index, Difference difference, Side side) {
        Layout layout = mapping.plan().layout();
        List<@Nullable String> row = requireNonNull(side == Side.ONE ? difference.row1() : difference.row2());
        long hash = index.hashCode();
        for (String column : index.columns()) {
            int inKey = layout.key().indexOf(column);
            int inRow = layout.columns().indexOf(column);
            String value = inKey >= 0 ? difference.key().get(inKey) : inRow >= 0 ? row.get(inRow) : "";
            if (value == null && index.plain()) {
                return OptionalLong.empty();
            }
            byte[] bytes =
                    String.valueOf(value).strip().toLowerCase(Locale.ROOT).getBytes(UTF_8);
            hash = 31 * hash + MurmurHash3.hash128x64(bytes)[0];
        }
        return OptionalLong.of(hash);
    }

    /** Call once, after the last {@link #add}. Only the groups that are not yet complete are held in memory. */
    synchronized Iterable<List<RepairCandidate>> groups() {
        int[] parents = link();
        Spool<List<RepairCandidate>> groups = RepairOrder.spool(tempFile);
        Map<Integer, List<RepairCandidate>> open = new HashMap<>();
        int row = 0;
        for (List<RepairCandidate> one : rows) {
            int last = root(parents, row);
            open.computeIfAbsent(last, group -> new ArrayList<>(2)).addAll(one);
            if (last == row++) {
                groups.add(requireNonNull(open.remove(last)));
            }
        }
        return groups;
    }

    /** A union-find forest in which the root of each group is its last row. */
    private int[] link() {
        int[] parents = IntStream.range(0, Math.toIntExact(rows.size())).toArray();
        long[] all = mentions.build().sorted().toArray();
        for (int start = 0, end = 0; start < all.length; start = end) {
            while (end < all.length && all[end] >> ROW_BITS == all[start] >> ROW_BITS) {
                end++;
            }
            for (int next = start + 1; next < end && end - start <= MAX_MENTIONS; next++) {
                int one = root(parents, row(all[start]));
                int other = root(parents, row(all[next]));
                parents[Math.min(one, other)] = Math.max(one, other);
            }
        }
        return parents;
    }

    private static int row(long mention) {
        return (int) (mention & ((1L << ROW_BITS) - 1));
    }

    private static int root(int[] parents, int row) {
        int at = row;
        while (parents[at] != at) {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        return at;
    }
}

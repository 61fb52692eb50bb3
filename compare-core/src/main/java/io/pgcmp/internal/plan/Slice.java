package io.pgcmp.internal.plan;

import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * The part of a table that is compared under one pair of snapshots. It is defined by key, so it means the same rows
 * to another process and at another time.
 *
 * @param hashClass which of the keys' hash classes it holds
 * @param pieces how many slices like it make up the table
 * @param batched whether it is to be digested together with other small tables
 * @param pages the part of each heap whose rows it must find in the key's index; null if the first range does that for all
 */
public record Slice(
        TablePlan plan,
        KeyRange range,
        Shard hashClass,
        int pieces,
        boolean batched,
        @Nullable Pair<Pages> pages) {

    /** The pages from {@code from} up to but not including {@code to}, of the table or of each of its partitions. */
    public record Pages(long from, long to) {
        public boolean overlaps(Pages other) {
            return from < other.to && other.from < to;
        }
    }

    public static Slice whole(TablePlan plan) {
        return new Slice(plan, KeyRange.ALL, Shard.WHOLE, 1, false, null);
    }

    public static List<Slice> byRange(TablePlan plan, Shard hashClass, List<KeyRange> ranges) {
        return ranges.stream()
                .map(range -> new Slice(plan, range, hashClass, hashClass.count() * ranges.size(), false, null))
                .toList();
    }

    public static List<Slice> byHash(TablePlan plan, Shard hashClass, int count) {
        int classes = hashClass.count() * count;
        boolean batched = classes == 1 && plan.scan().batched();
        return IntStream.range(0, count)
                .mapToObj(i -> new Shard(hashClass.index() + i * hashClass.count(), classes))
                .map(each -> new Slice(plan, KeyRange.ALL, each, classes, batched, null))
                .toList();
    }

    /** All that a result for a part of the table depends on. Saved state holds hashes of it, so it must not change. */
    public static String identity(TablePlan plan, String part) {
        Pair<String> sides = Pair.of(side -> {
            String fingerprint = plan.tables().get(side).fingerprint(); // Large objects have none.
            return (fingerprint.isEmpty() ? "" : DigestUtils.md5Hex(fingerprint))
                    + plan.select(side, String.join(",", plan.fields(side)));
        });
        return String.join("\0", sides.side1(), sides.side2(), plan.settings().timeZone(), plan.ordered() + part);
    }

    /** The same slice, to be compared by itself. */
    public Slice alone() {
        return new Slice(plan, range, hashClass, pieces, false, pages);
    }

    public Slice checking(Pair<Pages> others) {
        return new Slice(plan, range, hashClass, pieces, batched, others);
    }

    public long bytes() {
        return plan.size().bytes() / pieces;
    }

    /** Whether it is a range of a table that is not expected to fit into {@code --max-time}. */
    public boolean isTimedRange() {
        RunSettings settings = plan.runSettings();
        return !range.equals(KeyRange.ALL)
                && settings.budget()
                        .filter(budget -> budget.runs(plan.size().bytes(), settings.hopefulRate()) > 1
                                || pieces > hashClass.count() * plan.scan().slices())
                        .flatMap(Budget::maxTime)
                        .isPresent();
    }

    public long rows() {
        return plan.size().rows() / pieces;
    }

    /** Empty for a whole table. */
    public String condition(Side side) {
        String inClass = hashClass.count() == 1
                ? ""
                : "(" + RowHashes.fixed(plan).of(plan.key(), side) + " & 2147483647) % " + hashClass.count() + " = "
                        + hashClass.index();
        return Sql.and(range.condition(plan, side), inClass);
    }
}

package io.pgcmp.internal.recheck;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import net.openhft.hashing.LongHashFunction;
import org.jspecify.annotations.Nullable;

/** What one round saw under one key. */
public final class KeyObservation {
    private static final LongHashFunction HASH =
            LongHashFunction.xx(java.util.concurrent.ThreadLocalRandom.current().nextLong());

    /** Sums of hashes, so that the order of a key's rows does not matter. */
    private static final class Seen {
        long state;
        long xmins;
        long xmaxes;
        boolean hasXmax;
        long count;

        @Nullable
        TextTuple sample;
    }

    private final RowLayout rows;
    private final RowsOfKey copies;
    private final Pair<Seen> sides = new Pair<>(new Seen(), new Seen());
    private boolean differs;
    private boolean missing;
    private boolean extra;

    public KeyObservation(RowLayout rows) {
        this.rows = rows;
        copies = new RowsOfKey(rows);
    }

    /** The fields that {@link #add} expects after a row's own. */
    public static List<String> versionFields(Table table) {
        return table.physical() ? List.of("xmin", "xmax") : List.of("NULL", "NULL");
    }

    /** Returns whether the row is held. */
    public boolean add(Side side, TextTuple row, boolean selected) {
        Seen seen = sides.get(side);
        TextTuple version = rows.extra(row);
        seen.state += hash(rows.compared(row));
        seen.xmins += hash(version, 0);
        seen.xmaxes += hash(version, 1);
        seen.count++;
        seen.sample = seen.sample == null ? row : seen.sample;
        seen.hasXmax |= !"0".equals(version.get(1));
        return copies.add(side, row, selected);
    }

    /** Call once both sides are read. */
    public boolean judge() {
        copies.differences(difference -> {
            differs = true;
            missing |= difference.kind() == Difference.Kind.MISSING;
            extra |= difference.kind() == Difference.Kind.EXTRA;
        });
        return differs;
    }

    public void differences(Consumer<Difference> out) {
        copies.differences(out);
    }

    /** Counts that are equal but never stood still are in doubt too, and are listed by one of their rows. */
    public void unsettled(Consumer<Difference> out) {
        differences(difference -> out.accept(difference.unsettled()));
        TextTuple sample = sides.side1().sample;
        if (!differs && sample != null) {
            out.accept(rows.difference(sample, null).unsettled());
        }
    }

    public void discard() {
        copies.discard();
    }

    public boolean hasSeveralRows() {
        return sides.either(seen -> seen.count > 1);
    }

    public boolean isAbsent(Side side) {
        return sides.get(side).count == 0;
    }

    public long state(Side side) {
        return sides.get(side).state;
    }

    /**
     * An absent row has no version, so a row that came to side 2 and went again looks unmoved there. If the delete is
     * not yet visible on side 1, only {@code xmax} tells of it.
     */
    public long versions(boolean twoWay) {
        Seen one = sides.side1();
        Seen two = sides.side2();
        return LongStream.of(
                        one.state,
                        one.xmins,
                        missing ? one.xmaxes : 0,
                        two.state,
                        two.xmins,
                        twoWay && extra ? two.xmaxes : 0)
                .reduce(1, (hash, next) -> HASH.hashLong(hash + next));
    }

    /** The same for side 1 alone. */
    public long versions1() {
        return HASH.hashLong(sides.side1().state) + sides.side1().xmins;
    }

    /**
     * While a commit waits for a synchronous standby, side 2 can show it before side 1 does. These are the
     * transactions that must end before the difference can be believed.
     */
    public List<String> mustOutlast(LsnSample since) {
        if (!extra && !sides.side1().hasXmax) {
            return List.of();
        }
        return missing ? since.writers() : since.committing();
    }

    private static long hash(TextTuple values) {
        long hash = 1;
        for (int place = 0; place < values.size(); place++) {
            hash = HASH.hashLong(hash + hash(values, place));
        }
        return hash;
    }

    private static long hash(TextTuple values, int place) {
        int length = values.length(place);
        return length == TextTuple.NULL
                ? 1
                : HASH.hash(values.bytes(), ByteArrayAccess.INSTANCE, values.start(place), length);
    }
}

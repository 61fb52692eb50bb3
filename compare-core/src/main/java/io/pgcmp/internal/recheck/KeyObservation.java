package io.pgcmp.internal.recheck;

import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import net.openhft.hashing.LongHashFunction;
import org.jspecify.annotations.Nullable;

/**
 * What one read found under one key: hashes of each side's rows and row versions, and how the sides differ. Each side
 * may be added to by its own thread.
 */
public final class KeyObservation {
    private static final LongHashFunction HASH =
            LongHashFunction.xx(ThreadLocalRandom.current().nextLong());

    /** Versions are added up, so that the order of the rows does not matter. */
    private static final class RowVersions {
        long rows;

        @Nullable
        TextTuple firstRow;

        long sum;
        long sumWithXmax;
        boolean hasXmax;
    }

    private final int comparedFields;
    private final Pair<RowVersions> sides = new Pair<>(new RowVersions(), new RowVersions());
    private final Set<Difference.Kind> differences = EnumSet.noneOf(Difference.Kind.class);

    public KeyObservation(int comparedFields) {
        this.comparedFields = comparedFields;
    }

    /**
     * Takes a row that starts with the compared fields and ends in {@code xmin} and {@code xmax}. A view has neither, so
     * its values serve as the version, and each of its rows may have been deleted or locked.
     */
    void add(Side side, TextTuple row) {
        RowVersions versions = sides.get(side);
        int xmin = row.size() - 2;
        int xmax = xmin + 1;
        long version = row.length(xmin) == TextTuple.NULL ? hashFirst(row, comparedFields) : hash(row, xmin);
        if (versions.rows++ == 0) {
            versions.firstRow = row;
        }
        versions.sum += version;
        versions.sumWithXmax += HASH.hashLong(version - hash(row, xmax));
        versions.hasXmax |= row.length(xmax) != 1 || row.bytes()[row.start(xmax)] != '0';
    }

    /** Call for each difference between the rows, once both sides are read. */
    public void addDifference(Difference.Kind kind) {
        differences.add(kind);
    }

    public boolean differs() {
        return !differences.isEmpty();
    }

    boolean has(Difference.Kind kind) {
        return differences.contains(kind);
    }

    public boolean isAbsent(Side side) {
        return sides.get(side).rows == 0;
    }

    boolean hasSeveralRows() {
        return sides.either(versions -> versions.rows > 1);
    }

    /** Whether some transaction has deleted, updated or locked one of the rows. */
    boolean hasXmax(Side side) {
        return sides.get(side).hasXmax;
    }

    /** A hash of the values of a side's only row; 0 if it has none. */
    long state(Side side) {
        TextTuple row = sides.get(side).firstRow;
        return row == null ? 0 : hashFirst(row, comparedFields);
    }

    long versions(Side side, boolean withXmax) {
        return withXmax ? sides.get(side).sumWithXmax : sides.get(side).sum;
    }

    static long hashFirst(TextTuple row, int fields) {
        long hash = 1;
        for (int place = 0; place < fields; place++) {
            hash = HASH.hashLong(hash + hash(row, place));
        }
        return hash;
    }

    private static long hash(TextTuple row, int place) {
        int length = row.length(place);
        return length == TextTuple.NULL
                ? 1
                : HASH.hash(row.bytes(), ByteArrayAccess.INSTANCE, row.start(place), length);
    }
}

package io.pgcmp.internal.recheck;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.io.ExternalSort;
import io.pgcmp.internal.io.SpoolCodec;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Does the work of {@link RowsOfKey} in a temporary file, for rows under any number of keys that are too many or too large
 * for memory. Only short entries are sorted, and a row is read back when it turns out to differ.
 */
public final class SpilledRows implements AutoCloseable {
    /** So many equal rows of one side. {@code key} is the key's digest, and {@code rank} is {@link RowLayout#rank}. */
    @SuppressWarnings("ArrayRecordComponent") // Entries are only ever sorted.
    private record SpilledEntry(byte[] key, byte[] rank, boolean selected, long count, TempFile.Extent row) {
        SpilledEntry with(boolean anySelected, long total) {
            return new SpilledEntry(key, rank, anySelected, total, row);
        }
    }

    private static final Comparator<SpilledEntry> BY_KEY =
            Comparator.comparing(SpilledEntry::key, Arrays::compareUnsigned);
    private static final Comparator<SpilledEntry> BY_RANK =
            Comparator.comparing(SpilledEntry::rank, Arrays::compareUnsigned);
    private static final Comparator<SpilledEntry> BY_ROW = BY_KEY.thenComparing(BY_RANK);
    private static final Comparator<SpilledEntry> PAIRING_ORDER =
            BY_KEY.thenComparing(entry -> !entry.selected).thenComparing(BY_RANK);

    private static final SpoolCodec<SpilledEntry> CODEC = new SpoolCodec<>() {
        @Override
        public void write(SpilledEntry entry, SpoolCodec.Bytes out) {
            out.putBytes(entry.key).putBytes(entry.rank);
            out.putLong(entry.selected ? 1 : 0).putLong(entry.count);
            out.putLong(entry.row.position()).putLong(entry.row.length());
        }

        @Override
        public SpilledEntry read(ByteBuffer in) {
            return new SpilledEntry(
                    SpoolCodec.getBytes(in),
                    SpoolCodec.getBytes(in),
                    in.getLong() == 1,
                    in.getLong(),
                    new TempFile.Extent(in.getLong(), (int) in.getLong()));
        }
    };

    /** Stands at a sorted list's next row; at null after the last. */
    private static final class EntryCursor {
        private final Iterator<SpilledEntry> rest;
        private @Nullable SpilledEntry entry;
        private long left;

        EntryCursor(Iterable<SpilledEntry> entries) {
            rest = entries.iterator();
            skip(0);
        }

        void skip(long count) {
            left -= count;
            if (left <= 0) {
                entry = rest.hasNext() ? rest.next() : null;
                left = entry == null ? 0 : entry.count;
            }
        }

        /** Passes all the entries for this row, and returns their sum. */
        SpilledEntry takeAll(SpilledEntry row) {
            SpilledEntry sum = row.with(false, 0);
            for (SpilledEntry next = entry; next != null && BY_ROW.compare(next, row) == 0; next = entry) {
                sum = (sum.count == 0 ? next : sum).with(sum.selected || next.selected, sum.count + next.count);
                skip(left);
            }
            return sum;
        }
    }

    private final RowLayout rows;
    private final TempFile tempFile = new TempFile();
    private final Pair<ExternalSort<SpilledEntry>> added = Pair.of(side -> new ExternalSort<>(tempFile, CODEC, BY_ROW));
    private @Nullable Pair<ExternalSort<SpilledEntry>> surplus;

    public SpilledRows(RowLayout rows) {
        this.rows = rows;
    }

    /** Each side may be added to by its own thread. */
    void add(Side side, TextTuple row, boolean selected, long count) {
        TempFile.Extent stored = new SpoolCodec.Bytes().putTexts(row).moveTo(tempFile);
        added.get(side).add(new SpilledEntry(RowLayout.digest(rows.key(row)), rows.rank(row), selected, count, stored));
    }

    /** As {@link RowsOfKey#unequal}, key after key. Call after the last {@link #add}. */
    public void unequal(RowsOfKey.UnequalRowsHandler out) {
        surplus = surplus != null ? surplus : cancelEqualRows();
        Pair<EntryCursor> sides = surplus.map(EntryCursor::new);
        while (sides.either(side -> side.entry != null)) {
            int order = compare(sides, BY_KEY);
            SpilledEntry one = order <= 0 ? sides.side1().entry : null;
            SpilledEntry two = order >= 0 ? sides.side2().entry : null;
            if ((one != null && one.selected) || (two != null && two.selected)) {
                out.accept(row(one), row(two));
            }
            sides.side1().skip(one == null ? 0 : 1);
            sides.side2().skip(two == null ? 0 : 1);
        }
    }

    private Pair<ExternalSort<SpilledEntry>> cancelEqualRows() {
        Pair<ExternalSort<SpilledEntry>> left = Pair.of(side -> new ExternalSort<>(tempFile, CODEC, PAIRING_ORDER));
        Pair<EntryCursor> sides = added.map(EntryCursor::new);
        while (sides.either(side -> side.entry != null)) {
            SpilledEntry lowest = requireNonNull(sides.get(compare(sides, BY_ROW) <= 0 ? Side.ONE : Side.TWO).entry);
            Pair<SpilledEntry> sums = sides.map(side -> side.takeAll(lowest));
            long more = sums.side1().count - sums.side2().count;
            if (more != 0) {
                Side side = more > 0 ? Side.ONE : Side.TWO;
                left.get(side).add(sums.get(side).with(sums.get(side).selected, Math.abs(more)));
            }
        }
        return left;
    }

    /** A side that has ended comes last. */
    private static int compare(Pair<EntryCursor> sides, Comparator<SpilledEntry> order) {
        SpilledEntry one = sides.side1().entry;
        SpilledEntry two = sides.side2().entry;
        return one == null ? 1 : two == null ? -1 : order.compare(one, two);
    }

    private @Nullable TextTuple row(@Nullable SpilledEntry entry) {
        return entry == null ? null : SpoolCodec.getTexts(ByteBuffer.wrap(tempFile.read(entry.row)));
    }

    @Override
    public void close() {
        tempFile.close();
    }
}

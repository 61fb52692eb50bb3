package io.pgcmp.internal.scan.blocks;

import io.pgcmp.internal.recheck.ByteArrayAccess;
import io.pgcmp.internal.sql.CopyText;
import io.pgcmp.internal.text.TextTuple;
import java.util.Arrays;
import java.util.BitSet;
import net.openhft.hashing.LongHashFunction;

/**
 * Lines of side 1 with unique keys, held in a hash table for side 2's lines to be matched against. Its arrays are
 * reused from block to block, so a row costs no allocation.
 */
public final class Block {
    private static final LongHashFunction HASH = LongHashFunction.xx();

    /** What the arrays spend on a row besides its line. */
    private static final int ROW_OVERHEAD_BYTES = 16;

    /** A longer line that starts a block is not copied: its array becomes the block's. */
    private static final int MAX_COPIED_BYTES = 1 << 23;

    private final int keyFields;
    private final int shownFields;
    private final BitSet matched = new BitSet();
    private byte[] lines = new byte[1 << 12];
    private int[] starts = new int[1 << 6];
    private int[] hashes = new int[1 << 6];

    /** Open addressing; a slot holds a row's number plus one. */
    private int[] slots = new int[0];

    private int rows;

    /** The last {@code shownFields} fields of a line are not compared. */
    public Block(int keyFields, int shownFields) {
        this.keyFields = keyFields;
        this.shownFields = shownFields;
    }

    public int rows() {
        return rows;
    }

    public long bytes() {
        return starts[rows] + (long) ROW_OVERHEAD_BYTES * rows;
    }

    public void clear() {
        lines = isOneHugeLine() ? new byte[0] : lines;
        rows = 0;
        matched.clear();
    }

    public void add(byte[] line) {
        int start = starts[rows];
        int end = Math.addExact(start, line.length);
        if (rows == 0 && end > MAX_COPIED_BYTES) {
            lines = line;
        } else if (end > lines.length) {
            lines = Arrays.copyOf(lines, end + Math.min(end, 1 << 23));
        }
        if (rows + 1 == starts.length) {
            starts = Arrays.copyOf(starts, 2 * starts.length);
            hashes = Arrays.copyOf(hashes, starts.length);
        }
        System.arraycopy(line, 0, lines, start, line.length);
        hashes[rows] = (int) HASH.hash(line, ByteArrayAccess.INSTANCE, 0, CopyText.endOfFirst(line, keyFields));
        starts[++rows] = end;
    }

    /** Builds the hash table, after the last {@link #add}. */
    public void index() {
        int size = Integer.highestOneBit(rows + 1) * 4;
        if (slots.length < size) {
            slots = new int[size];
        } else {
            Arrays.fill(slots, 0);
        }
        for (int row = 0; row < rows; row++) {
            int slot = hashes[row] & (slots.length - 1);
            while (slots[slot] != 0) {
                slot = (slot + 1) & (slots.length - 1);
            }
            slots[slot] = row + 1;
        }
    }

    /** The row with this line's key, which from now on counts as matched; or -1. */
    public int match(byte[] line) {
        int keyLength = CopyText.endOfFirst(line, keyFields);
        int hash = (int) HASH.hash(line, ByteArrayAccess.INSTANCE, 0, keyLength);
        for (int slot = hash & (slots.length - 1); slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            int row = slots[slot] - 1;
            // The separator is compared too, or a key would match any that it is the start of.
            int end = Math.min(starts[row] + keyLength + 1, starts[row + 1]);
            if (hashes[row] == hash
                    && !matched.get(row)
                    && Arrays.equals(lines, starts[row], end, line, 0, keyLength + 1)) {
                matched.set(row);
                return row;
            }
        }
        return -1;
    }

    public boolean isEqual(int row, byte[] line) {
        int end = CopyText.endWithoutLast(lines, starts[row], starts[row + 1], shownFields);
        return Arrays.equals(
                lines, starts[row], end, line, 0, CopyText.endWithoutLast(line, 0, line.length, shownFields));
    }

    /** The first row from {@code from} on that nothing matched, or {@link #rows}. */
    int nextUnmatched(int from) {
        return Math.min(matched.nextClearBit(from), rows);
    }

    TextTuple lastKey() {
        int end = CopyText.endOfFirst(lines, starts[rows - 1], keyFields);
        return CopyText.fields(Arrays.copyOfRange(lines, starts[rows - 1], end + 1));
    }

    /** The fields of a row that is not looked at again, since this may change its line. */
    TextTuple take(int row) {
        return CopyText.fields(isOneHugeLine() ? lines : Arrays.copyOfRange(lines, starts[row], starts[row + 1]));
    }

    private boolean isOneHugeLine() {
        return rows == 1 && starts[1] > MAX_COPIED_BYTES;
    }
}

package io.pgcmp.internal.recheck;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgcmp.internal.plan.ColumnPlan;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Side;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** Says what the {@linkplain TablePlan#fields fields} of a table's rows are, and how two rows differ. */
public final class RowLayout {
    /** Loaded only for the rare table that needs it. */
    private static final class LazyJson {
        static final ObjectMapper MAPPER = new ObjectMapper();
    }

    private static final int MAX_RANK_TEXT_BYTES = 100;

    private final Layout layout;
    private final int keyFields;
    private final int comparedFields;
    private final int allFields;
    private final boolean packed;
    private final boolean ignoresExtra;

    /** For each of the layout's columns, the field that holds it as shown. */
    private final int[] shownAt;

    /** For a scan, which must pass on extra rows: a filter may hide their partners from it. */
    public RowLayout(TablePlan plan) {
        this(plan, false);
    }

    RowLayout(TablePlan plan, boolean ignoresExtra) {
        this.ignoresExtra = ignoresExtra;
        layout = plan.layout();
        List<ColumnPlan> columns = plan.columns();
        keyFields = plan.key().size();
        comparedFields = columns.size();
        int[] places = new int[comparedFields];
        int next = comparedFields;
        for (int i = 0; i < comparedFields; i++) {
            places[i] = columns.get(i).converted() ? next++ : i;
        }
        packed = plan.packsShown();

        allFields = packed ? comparedFields + 1 : next;
        shownAt = Arrays.copyOfRange(places, layout.key().size(), comparedFields);
    }

    /** Whether a row that only side 2 has is no difference. */
    boolean ignoresExtra() {
        return ignoresExtra;
    }

    public int keyFields() {
        return keyFields;
    }

    public int comparedFields() {
        return comparedFields;
    }

    /** How many fields follow those that are compared. */
    public int shownFields() {
        return allFields - comparedFields;
    }

    public TextTuple key(TextTuple row) {
        return row.first(keyFields);
    }

    /** Two rows are equal when these are. */
    public TextTuple compared(TextTuple row) {
        return row.first(comparedFields);
    }

    /** Equal for the rows that compare equal, on either side. */
    public long comparedHash(TextTuple row) {
        return KeyObservation.hashFirst(row, comparedFields);
    }

    /**
     * A short stand-in for a row among those under its key. It is equal just when the rows are, and sorts them by the
     * start of their values.
     */
    byte[] rank(TextTuple row) {
        ByteBuffer rank = ByteBuffer.allocate(MAX_RANK_TEXT_BYTES + 32).limit(MAX_RANK_TEXT_BYTES);
        for (int i = keyFields; i < comparedFields && rank.hasRemaining(); i++) {
            if (row.length(i) == TextTuple.NULL) {
                rank.put((byte) 0xFF);
            } else {
                rank.put(row.bytes(), row.start(i), Math.min(row.length(i), rank.remaining() - 1))
                        .put((byte) 0);
            }
        }
        rank.limit(rank.capacity()).put(digest(compared(row)));
        return Arrays.copyOf(rank.array(), rank.position());
    }

    static byte[] digest(TextTuple values) {
        MessageDigest digest = DigestUtils.getSha256Digest();
        for (int i = 0; i < values.size(); i++) {
            digest.update(ByteBuffer.allocate(4).putInt(values.length(i)).array());
            digest.update(values.bytes(), values.start(i), Math.max(0, values.length(i)));
        }
        return digest.digest();
    }

    /** The fields that a query asked for after the row's own. */
    public TextTuple extra(TextTuple row) {
        return row.after(allFields);
    }

    public Difference difference(@Nullable TextTuple row1, @Nullable TextTuple row2) {
        List<String> columns = new ArrayList<>(2);
        for (int i = keyFields; row1 != null && row2 != null && i < comparedFields; i++) {
            if (!row1.agrees(row2, i)) {
                columns.add(layout.columns().get(i - keyFields));
            }
        }
        return new Difference(key(row1 != null ? row1 : requireNonNull(row2)), shown(row1), shown(row2), columns, true);
    }

    /** The difference of a row that only this side has. */
    public Difference onlyOn(Side side, TextTuple row) {
        return side == Side.ONE ? difference(row, null) : difference(null, row);
    }

    private @Nullable TextTuple shown(@Nullable TextTuple row) {
        return row == null ? null : (packed ? unpacked(row) : row).select(shownAt);
    }

    private TextTuple unpacked(TextTuple row) {
        List<@Nullable String> fields = new ArrayList<>(compared(row));
        try {
            Collections.addAll(fields, LazyJson.MAPPER.readValue(row.get(comparedFields), String[].class));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
        return TextTuple.of(fields);
    }
}

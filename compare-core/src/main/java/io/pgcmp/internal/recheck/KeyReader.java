package io.pgcmp.internal.recheck;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.plan.KeySearch;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Reads rows by key, in the sessions' open transactions. */
public final class KeyReader {
    /** A batch that costs a scan must be large. */
    private static final int MAX_SCANNED_KEYS = 100_000;

    /** Through an index it need not be, and the rows of a small batch are gone before the garbage collector copies them. */
    private static final int MAX_INDEXED_KEYS = 4_000;

    /** Roughly what Java spends on a value, and on a key's maps and lists, besides the text. */
    private static final int VALUE_OVERHEAD_BYTES = 24;

    private static final int KEY_OVERHEAD_BYTES = 500;

    /**
     * A key to look up.
     *
     * @param bytes about how much memory its rows will take
     */
    public record SizedKey(TextTuple key, long bytes) {
        public static SizedKey of(KeyDifferences found) {
            return of(found.first());
        }

        public static SizedKey of(Difference found) {
            long row = Math.max(memory(found.row1()), memory(found.row2()));
            return new SizedKey(TextTuple.of(found.key()), KEY_OVERHEAD_BYTES + 3 * memory(found.key()) + 2 * row);
        }

        private static long memory(@Nullable List<@Nullable String> values) {
            TextTuple texts = values == null ? TextTuple.NONE : TextTuple.of(values);
            long bytes = 0;
            for (int i = 0; i < texts.size(); i++) {
                bytes += VALUE_OVERHEAD_BYTES + texts.length(i);
            }
            return bytes;
        }
    }

    /** Receives each row that was found, and whether it passes the filters. */
    public interface RowHandler {
        void accept(TextTuple row, boolean selected);
    }

    private final TablePlan plan;
    private final RowLayout rows;
    private final Pair<KeySearch> searches;

    public KeyReader(TablePlan plan) {
        this.plan = plan;
        rows = new RowLayout(plan, plan.tableSettings().ignoresExtra());
        searches = Pair.of(side -> new KeySearch(plan, side));
    }

    public RowLayout rows() {
        return rows;
    }

    /** How much is scanned for each batch of keys: the whole table, unless both sides have an index on the key. */
    public long scannedBytes() {
        return searches.both(KeySearch::hasIndex) ? 0 : plan.size().heapBytes();
    }

    /** How much of their rows a batch of keys is meant to hold. */
    public long maxBytes() {
        return Math.max(1 << 20, plan.limits().maxBytes());
    }

    /** For work that scans the table for each batch, and holds no rows. */
    public <T> void inScannedBatches(Iterable<T> items, ToLongFunction<T> bytes, Consumer<List<T>> action) {
        Spool.inBatches(items, MAX_SCANNED_KEYS, maxBytes(), bytes, action);
    }

    /** Hands over the items in batches whose rows are expected to fit {@code --mem}, and are allowed twice that. */
    public <T> void inBatches(Iterable<T> items, ToLongFunction<T> bytes, BiConsumer<List<T>, MemoryBudget> action) {
        long maxBytes = maxBytes();
        int maxKeys = scannedBytes() > 0 ? MAX_SCANNED_KEYS : MAX_INDEXED_KEYS;
        Spool.inBatches(items, maxKeys, maxBytes, bytes, batch -> MemoryBudget.run(batch, 2 * maxBytes, action));
    }

    /**
     * Finds every row with one of the keys, whether or not it passes {@code --filter}. On side 1, a row that the
     * publication does not send counts as absent.
     *
     * @param extra SQL for more fields, which {@link RowLayout#extra} gives back
     */
    public void read(
            Session session, Set<? extends List<@Nullable String>> keys, List<String> extra, RowHandler found) {
        List<String> fields = new ArrayList<>(plan.fields(session.side()));
        fields.addAll(extra);
        readFields(session, keys, fields, found);
    }

    /** Hands over the key and one system column of each row that has one of the keys. */
    public void readColumn(Session session, Set<TextTuple> keys, String column, BiConsumer<TextTuple, String> found) {
        List<String> fields = new ArrayList<>(plan.keyFields(session.side()));
        fields.add(column);
        RowHandler split = (row, selected) -> found.accept(rows.key(row), requireNonNull(row.get(rows.keyFields())));
        readFields(session, keys, fields, split);
    }

    /** As {@link #read}, with just these fields, which must start with those of the key. */
    public void readFields(
            Session session, Set<? extends List<@Nullable String>> keys, List<String> wanted, RowHandler found) {
        Side side = session.side();
        List<String> fields = new ArrayList<>(wanted);
        fields.add(plan.selected(side).isEmpty() ? "true" : "(" + plan.selected(side) + ")");
        String rowFilter = side == Side.ONE ? plan.rowFilter().side1() : "";
        for (KeySearch.Search search : searches.get(side).searches(keys, String.join(", ", fields), rowFilter)) {
            session.forEachRow(search.sql(), row -> {
                if (search.wanted().test(row)) {
                    found.accept(row.first(wanted.size()), "t".equals(row.get(wanted.size())));
                }
            });
        }
    }

    /** Compares all the rows under these keys, so that a row which passes a filter on one side only counts as changed. */
    public void compareAgain(SessionPair sessions, Iterable<Difference> candidates, Consumer<Difference> out) {
        // Only the keys are kept, since the candidates' rows can be huge.
        Iterable<SizedKey> keys =
                () -> StreamSupport.stream(KeyDifferences.of(candidates).spliterator(), false)
                        .map(SizedKey::of)
                        .iterator();
        inBatches(keys, SizedKey::bytes, (batch, budget) -> {
            Map<TextTuple, RowsOfKey> byKey = new LinkedHashMap<>();
            batch.forEach(wanted -> byKey.put(wanted.key(), new RowsOfKey(rows)));
            sessions.each(session -> read(
                    session,
                    byKey.keySet(),
                    List.of(),
                    budget.guard((row, selected) ->
                            requireNonNull(byKey.get(rows.key(row))).add(session.side(), row, selected))));
            if (!budget.isExceeded()) {
                byKey.values().forEach(copies -> copies.differences(out));
            }
            byKey.values().forEach(RowsOfKey::discard);
        });
    }
}

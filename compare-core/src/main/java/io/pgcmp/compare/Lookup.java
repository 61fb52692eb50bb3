package io.pgcmp.compare;

import static java.util.Objects.requireNonNull;

import io.pgcmp.connect.Copy;
import io.pgcmp.connect.Session;
import io.pgcmp.connect.Sessions;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import io.pgcmp.model.Sql;
import io.pgcmp.plan.KeySearch;
import io.pgcmp.plan.TablePlan;
import io.pgcmp.spool.Spool;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Reads rows by key, in the sessions' open transactions. */
public final class Lookup {
    private static final int MOST_KEYS = 100_000;

    /** Roughly what Java spends on a string, and on a key's maps and lists, besides the characters. */
    private static final int VALUE_OVERHEAD_BYTES = 48;

    private static final int KEY_OVERHEAD_BYTES = 500;

    /**
     * A key to look up.
     *
     * @param bytes about how much memory its rows will take
     */
    public record Wanted(List<@Nullable String> key, long bytes) {}

    /** Receives the rows that were found. */
    public interface Found {
        /**
         * Takes one row.
         *
         * @param row the row's fields; {@link Rows#extra} has those that were asked for besides
         * @param selected whether it passes the filters
         */
        void accept(List<@Nullable String> row, boolean selected);
    }

    private final TablePlan plan;
    private final Rows rows;
    private final Pair<KeySearch> searches;

    public Lookup(TablePlan plan) {
        this.plan = plan;
        rows = new Rows(plan);
        searches = Pair.of(side -> new KeySearch(plan, side));
    }

    public Rows rows() {
        return rows;
    }

    /** What one batch costs a side to read, if it has no index for the keys. */
    public long scannedBytes() {
        return searches.both(KeySearch::hasIndex) ? 0 : plan.size().heapBytes();
    }

    /** Each key of some differences once. Those under one key must follow each other, as a comparison leaves them. */
    public static Iterable<Wanted> keys(Iterable<Difference> differences) {
        return () -> new Iterator<>() {
            private final Iterator<Difference> rest = differences.iterator();
            private @Nullable Difference ahead = rest.hasNext() ? rest.next() : null;

            @Override
            public boolean hasNext() {
                return ahead != null;
            }

            @Override
            public Wanted next() {
                Difference first = Optional.ofNullable(ahead).orElseThrow();
                do {
                    ahead = rest.hasNext() ? rest.next() : null;
                } while (ahead != null && ahead.key().equals(first.key()));
                long row = Math.max(bytes(first.row1()), bytes(first.row2()));
                return new Wanted(first.key(), KEY_OVERHEAD_BYTES + 3 * bytes(first.key()) + 2 * row);
            }
        };
    }

    private static long bytes(@Nullable List<@Nullable String> values) {
        long bytes = 0;
        for (int i = 0; values != null && i < values.size(); i++) {
            String value = values.get(i);
            bytes += value == null ? 0 : VALUE_OVERHEAD_BYTES + value.length();
        }
        return bytes;
    }

    /** Hands over the items in batches whose rows fit {@code --mem}. */
    public <T> void inBatches(Iterable<T> items, ToLongFunction<T> bytes, Consumer<List<T>> action) {
        Spool.inBatches(items, MOST_KEYS, Math.max(1 << 20, plan.options().get(Options.MEM)), bytes, action);
    }

    /**
     * Finds every row with one of the keys, whether or not it passes {@code --filter}. On side 1, a row that the
     * publication does not send counts as absent.
     *
     * @param extra SQL for more fields
     */
    public void read(Session session, Set<List<@Nullable String>> keys, List<String> extra, Found found) {
        List<String> fields = new ArrayList<>(plan.fields(session.side()));
        fields.addAll(extra);
        readFields(session, keys, fields, found);
    }

    /** The same with just these fields, which must start with those of the key. */
    public void readFields(Session session, Set<List<@Nullable String>> keys, List<String> wanted, Found found) {
        Side side = session.side();
        List<String> fields = new ArrayList<>(wanted);
        fields.add(plan.selected(side).isEmpty() ? "true" : "(" + plan.selected(side) + ")");
        for (KeySearch.Search search : searches.get(side).searches(keys)) {
            String where = Sql.where(
                    search.condition(), side == Side.ONE ? plan.belongs().side1() : "");
            Copy copy = session.copy("SELECT " + String.join(", ", fields) + plan.from(side) + where, false);
            for (byte[] line = copy.next(); line != null; line = copy.next()) {
                List<@Nullable String> row = Lines.fields(line, 0, line.length);
                boolean selected = "t".equals(row.remove(row.size() - 1));
                if (search.keys().contains(rows.key(row))) {
                    found.accept(row, selected);
                }
            }
        }
    }

    /** Judges the keys again from all their rows, so that one which passes a filter on one side only is changed. */
    public void rejudge(Sessions sessions, Iterable<Difference> candidates, Consumer<Difference> out) {
        inBatches(keys(candidates), Wanted::bytes, batch -> {
            Map<List<@Nullable String>, Copies> byKey = new LinkedHashMap<>();
            batch.forEach(wanted -> byKey.put(wanted.key, new Copies(rows)));
            sessions.each(session -> read(
                    session,
                    byKey.keySet(),
                    List.of(),
                    (List<@Nullable String> row, boolean selected) ->
                            requireNonNull(byKey.get(rows.key(row))).add(session.side(), row, selected)));
            byKey.values().forEach(copies -> copies.differences(out));
        });
    }
}

package io.pgcmp.settle;

import io.pgcmp.compare.Lookup;
import io.pgcmp.connect.Session;
import io.pgcmp.model.Difference;
import io.pgcmp.plan.TablePlan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rows that side 2 is known to have lacked when the snapshots were taken. If side 1 then changes such a row's key, or
 * any value of a row without a key, side 2 cannot follow: the old key agrees, and the new one was never a candidate. So
 * a lost row that vanishes from side 1 is unsettled, not cleared.
 */
public final class LostRows {
    public static final LostRows NONE = new LostRows(Map.of());

    /** Among more than this, one that vanishes does not change the verdict. */
    private static final int MOST_ROWS = 1000;

    private static final int MOST_CHARACTERS = 8 << 20;

    /** Nobody had begun to change the row at the time of {@link #fixTime}. */
    private static final String UNTOUCHED = "xmax = '0' OR age(xmax) <= 0";

    private final Map<List<@Nullable String>, Difference> rows;

    private LostRows(Map<List<@Nullable String>, Difference> rows) {
        this.rows = rows;
    }

    /** Call just after side 2's snapshot: {@code age} counts from the next transaction ID as of its first call. */
    public static void fixTime(Session side1) {
        side1.script("SELECT age('3'::xid)");
    }

    /** Call in side 1's snapshot, and only if side 2 had applied all of that before it took its own. */
    public static LostRows among(Iterable<Difference> candidates, Session side1, TablePlan plan) {
        Map<List<@Nullable String>, Difference> missing = new HashMap<>();
        long characters = 0;
        for (Iterator<Difference> rest = candidates.iterator();
                rest.hasNext() && missing.size() < MOST_ROWS && characters < MOST_CHARACTERS; ) {
            Difference candidate = rest.next();
            if (candidate.kind() == Difference.Kind.MISSING) {
                missing.put(candidate.key(), candidate);
                characters += String.valueOf(candidate.row1()).length();
            }
        }
        Lookup lookup = new Lookup(plan);
        lookup.read(
                side1,
                new HashSet<>(missing.keySet()),
                List.of(UNTOUCHED),
                (List<@Nullable String> row, boolean selected) -> {
                    if (!"t".equals(lookup.rows().extra(row).get(0))) {
                        missing.remove(lookup.rows().key(row));
                    }
                });
        return new LostRows(missing);
    }

    @Nullable
    Difference get(List<@Nullable String> key) {
        return rows.get(key);
    }
}

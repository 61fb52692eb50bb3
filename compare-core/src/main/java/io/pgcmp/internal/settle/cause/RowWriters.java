package io.pgcmp.internal.settle.cause;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Evidence;
import io.pgcmp.model.Side;
import io.pgcmp.model.Transaction;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code xmin} of each side's row under one key. Each side may be added to by its own thread. */
public final class RowWriters {
    /** Lower IDs stand for no one transaction. */
    static final long FIRST_NORMAL_ID = 3;

    /** Without settling, the IDs take a second look at each row. For more rows that would slow the run down. */
    private static final int MAX_LOOKED_UP = 5_000;

    private static final long NO_ROW = -1;
    private static final long UNKNOWN = 0;

    private long id1 = NO_ROW;
    private long id2 = NO_ROW;

    /** Takes a row's {@code xmin}, which is null for a view. */
    public void add(Side side, @Nullable String xmin) {
        long id = xmin == null ? UNKNOWN : Long.parseLong(xmin);
        if (side == Side.ONE) {
            id1 = id1 == NO_ROW ? id : UNKNOWN;
        } else {
            id2 = id2 == NO_ROW ? id : UNKNOWN;
        }
    }

    /** The difference with the IDs of its rows. Of several rows under a key, none can be told to be the one that differs. */
    public Difference addTo(Difference difference) {
        boolean alone = (difference.row1() != null || id1 == NO_ROW) && (difference.row2() != null || id2 == NO_ROW);
        return difference.with(new Evidence(null, alone ? writer(id1) : null, alone ? writer(id2) : null));
    }

    private static @Nullable Transaction writer(long id) {
        return id < FIRST_NORMAL_ID ? null : Transaction.of(id);
    }

    /**
     * Adds the IDs to the differences of a subscribed table that are not settled, as under {@code --as-is}. Reads in the
     * snapshots of the scan. Empty where that would cost too much.
     */
    public static Optional<DifferenceSpool> lookUp(
            TablePlan plan, SessionPair sessions, DifferenceSpool differences, TempFile tempFile) {
        if (differences.isEmpty()
                || differences.counts().confirmed() > MAX_LOOKED_UP
                || plan.replication().directSubscriptions().isEmpty()
                || !plan.unique()
                || !plan.tables().both(Table::physical)) {
            return Optional.empty();
        }
        KeyReader reader = new KeyReader(plan);
        if (reader.scannedBytes() > 0) {
            return Optional.empty();
        }
        Map<TextTuple, RowWriters> byKey = new HashMap<>();
        differences.forEach(each -> byKey.put(TextTuple.of(each.key()), new RowWriters()));
        sessions.each(session -> reader.readColumn(
                session,
                byKey.keySet(),
                "xmin",
                (key, xmin) -> requireNonNull(byKey.get(key)).add(session.side(), xmin)));
        DifferenceSpool found = new DifferenceSpool(tempFile);
        differences.forEach(each ->
                found.add(requireNonNull(byKey.get(TextTuple.of(each.key()))).addTo(each)));
        return Optional.of(found);
    }
}

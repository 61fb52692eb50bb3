package io.pgcmp.internal.settle;

import io.pgcmp.internal.recheck.KeyObservation;
import io.pgcmp.internal.recheck.KeyObserver;
import io.pgcmp.internal.recheck.RowLayout;
import io.pgcmp.internal.recheck.RowsOfKey;
import io.pgcmp.internal.settle.cause.RowWriters;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Side;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows that one round read under one key, held so that they can be reported. */
final class CandidateRows implements KeyObserver.ObservedKey {
    private final RowLayout layout;
    private final RowsOfKey rows;
    private final KeyObservation observation;
    private final RowWriters writers = new RowWriters();
    private @Nullable TextTuple firstRow1;

    CandidateRows(RowLayout layout) {
        this.layout = layout;
        rows = new RowsOfKey(layout);
        observation = new KeyObservation(layout.comparedFields());
    }

    @Override
    public KeyObservation observation() {
        return observation;
    }

    @Override
    public boolean keep(Side side, TextTuple row, boolean selected) {
        if (side == Side.ONE && firstRow1 == null) {
            firstRow1 = row;
        }
        writers.add(side, row.get(row.size() - 2)); // The row ends in xmin and xmax.
        return rows.add(side, row, selected);
    }

    /** Completes the observation, once both sides are read. */
    KeyObservation compare() {
        rows.differences(difference -> observation.addDifference(difference.kind()));
        return observation;
    }

    void confirmed(Consumer<Difference> out) {
        rows.differences(difference -> out.accept(writers.addTo(difference)));
    }

    /** Copies that could not be counted are unsettled even if they look equal, and are listed by one of them. */
    void unsettled(Consumer<Difference> out) {
        rows.differences(difference -> out.accept(difference.unsettled()));
        if (!observation.differs() && firstRow1 != null) {
            out.accept(layout.onlyOn(Side.ONE, firstRow1).unsettled());
        }
    }

    /** Whether side 1's first row is still the one that the scan found. */
    boolean isAsScanned(PendingKey key) {
        return firstRow1 != null
                && Objects.hashCode(layout.onlyOn(Side.ONE, firstRow1).row1()) == key.scannedRow();
    }

    void discard() {
        rows.discard();
    }
}

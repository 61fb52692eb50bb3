package io.pgcmp.internal.run.budget;

import io.pgcmp.internal.plan.Budget;
import io.pgcmp.internal.plan.KeyRange;
import io.pgcmp.internal.plan.KeyRangeCutter;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.run.Retry;
import io.pgcmp.internal.run.budget.SavedTable.SavedSlice;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.model.Shard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Cuts a table so that its slices fit {@code --max-time}. Where the heap is in the order of the key, a range of keys reads
 * only its own pages, so the slices are small, and little is lost when the time ends. Any other slice reads about the
 * whole heap, so those are as few as can be.
 */
record TableCutter(TablePlan plan, Shard hashClass, Budget budget) {
    /** Hopeful, since cutting a table has a price. One that turns out slower is cut again. */
    private static final long BYTES_A_SECOND = 100L << 20;

    private static final int RANGES_A_RUN = 20;
    private static final int MAX_RANGES = 2000;
    private static final int MAX_HASH_CLASSES = 64;
    private static final long MIN_SLICE_BYTES = 64 << 10;

    /** If a table takes more runs than this, even a plain scan of its heap may not fit into one. */
    private static final int MAX_RUNS_BY_HASH = 8;

    /** Two workers may share {@code --max-rate}. */
    long firstRate() {
        return Math.min(BYTES_A_SECOND, Math.max(1, plan.runSettings().maxRate().orElse(Long.MAX_VALUE) / 2));
    }

    long bytes() {
        return plan.size().bytes() / hashClass.count();
    }

    /** How many slices {@code --max-time} and {@code --max-snapshot} call for at the least. */
    double demand(long rate) {
        return Math.max(runs(rate), plan.scan().slices() > 1 ? plan.scan().slices() : 0);
    }

    private double runs(long rate) {
        return budget.maxTime()
                .map(time -> 1000.0 * (double) bytes() / (double) rate / (double) time.toMillis())
                .orElse(0.0);
    }

    List<Slice> slices(List<SavedSlice> saved) {
        return isByRange(saved)
                ? Slice.byRange(plan, hashClass, KeyRange.around(bounds(saved)))
                : Slice.byHash(plan, hashClass, saved.size());
    }

    private static boolean isByRange(List<SavedSlice> slices) {
        return !slices.get(0).upTo().isEmpty();
    }

    private static List<List<String>> bounds(List<SavedSlice> slices) {
        return slices.stream()
                .map(SavedSlice::upTo)
                .filter(bound -> !bound.isEmpty())
                .toList();
    }

    /**
     * New slices, each as old as the oldest of those that it overlaps.
     *
     * @param sample whether the statistics have already given a bad cut
     */
    List<SavedSlice> cut(Retry retry, List<SavedSlice> old, long rate, boolean sample) {
        if (demand(rate) <= 1 || !plan.ordered()) {
            return byHash(old, rate);
        }
        // All tables are cut before any is compared, so one that is locked must not use up the time.
        SessionSettings settings = plan.settings();
        Duration wait = budget.maxTime()
                .map(time -> time.dividedBy(RANGES_A_RUN).plusMillis(1))
                .orElse(settings.lockTimeout());
        return retry.with("table \"" + plan.name() + "\"", sessions -> {
            Session side1 = sessions.side1();
            side1.begin(settings.withLockTimeout(Collections.min(List.of(wait, settings.lockTimeout()))), "");
            List<SavedSlice> slices = cut(side1, old, rate, sample);
            side1.commit();
            return slices;
        });
    }

    private List<SavedSlice> cut(Session side1, List<SavedSlice> old, long rate, boolean sample) {
        boolean inOrder = KeyRangeCutter.heapFollowsKey(side1, plan);
        if (!inOrder
                && runs(rate) <= MAX_RUNS_BY_HASH
                && plan.runSettings().maxRate().isEmpty()) {
            return byHash(old, rate);
        }
        int count = count(runs(rate) > 1 ? runs(rate) * (inOrder ? RANGES_A_RUN : 2) : 1, MAX_RANGES);
        List<KeyRange> ranges = KeyRangeCutter.of(side1, plan, count, sample);
        List<List<String>> bounds = ranges.stream().map(KeyRange::upTo).toList();
        if (!isByRange(old) || ranges.size() == 1) {
            return evenly(old, bounds);
        }
        List<SavedSlice> slices = new ArrayList<>();
        int[] before = KeyRangeCutter.boundsBelow(side1, plan, bounds(old), bounds.subList(0, bounds.size() - 1));
        for (int i = 0; i < bounds.size(); i++) {
            int first = i == 0 ? 0 : before[i - 1];
            int last = i == before.length ? old.size() - 1 : before[i];
            slices.add(share(old, bounds, i).with(worst(old.subList(first, last + 1))));
        }
        return slices;
    }

    private List<SavedSlice> byHash(List<SavedSlice> old, long rate) {
        int count = count(runs(rate), MAX_HASH_CLASSES);
        return count == old.size() && !isByRange(old) ? old : evenly(old, Collections.nCopies(count, List.of()));
    }

    private int count(double wanted, int max) {
        double count = Math.min(Math.ceil(wanted), (double) Math.min(max, bytes() / MIN_SLICE_BYTES));
        return Math.max(plan.scan().slices(), (int) count);
    }

    private static List<SavedSlice> evenly(List<SavedSlice> old, List<List<String>> bounds) {
        Attempts worst = worst(old);
        return IntStream.range(0, bounds.size())
                .mapToObj(i -> share(old, bounds, i).with(worst))
                .toList();
    }

    /** Until a new slice is compared, it counts an equal share of the rows. */
    private static SavedSlice share(List<SavedSlice> old, List<List<String>> bounds, int index) {
        long rows1 = old.stream().mapToLong(SavedSlice::rows1).sum();
        long rows2 = old.stream().mapToLong(SavedSlice::rows2).sum();
        return new SavedSlice(
                bounds.get(index), Attempts.NONE, (rows1 + index) / bounds.size(), (rows2 + index) / bounds.size());
    }

    static Attempts worst(List<SavedSlice> slices) {
        return slices.stream().map(SavedSlice::attempts).reduce(Attempts::worse).orElseThrow();
    }
}

package io.pgcmp.internal.run.budget;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.plan.Budget;
import io.pgcmp.internal.plan.ColumnPlan;
import io.pgcmp.internal.plan.KeyRange;
import io.pgcmp.internal.plan.KeyRangeCutter;
import io.pgcmp.internal.plan.KeyRangePages;
import io.pgcmp.internal.plan.PartitionCutter;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.run.Retry;
import io.pgcmp.internal.run.budget.SavedTable.SavedSlice;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Cuts a table so that its slices fit {@code --max-time}. A group of partitions, or a range of keys where the heap is in their order, reads
 * only its own pages, so the slices are small, and little is lost when the time ends. A class of the key's hash
 * reads the whole heap, so those are as few as can be. Ranges of a random key read a page for each row, and are the last resort.
 */
record TableCutter(TablePlan plan, Shard hashClass, Budget budget) {
    static final long PAGE_BYTES = 8192;
    private static final int RANGES_A_RUN = 20;
    private static final int MAX_RANGES = 2000;
    private static final int MAX_HASH_CLASSES = 64;
    private static final long MIN_SLICE_BYTES = 64 << 10;
    private static final Pair<IntToLongFunction> NO_PAGES = Pair.of(side -> slice -> 0);

    /** A range that has grown to so many times its share, as the last one of a serial key does, calls for a new cut. */
    private static final int MAX_SHARES_IN_A_SLICE = 4;

    /** Once a plain scan of the heap has not fitted into a run, it is tried again only if the table takes so few. */
    private static final int MAX_RUNS_TO_SCAN_AGAIN = 8;

    /** Under {@code --max-rate} it is known whether the scan fits, since the table is reckoned at half of it. */
    private static final double MAX_LIMITED_RUNS_BY_HASH = 1.5;

    /** It is {@code scattered} if the slices are ranges of keys in which each row may lie on another page. */
    record Cut(List<SavedSlice> slices, boolean scattered) {}

    long bytes() {
        return plan.size().bytes() / hashClass.count();
    }

    /** How many slices {@code --max-time} and {@code --max-snapshot} call for at the least. */
    double demand(long rate) {
        return Math.max(runs(rate), plan.scan().slices() > 1 ? plan.scan().slices() : 0);
    }

    /** The bytes a second at which the whole table takes so long. */
    long rateOver(Duration time) {
        return 1000 * bytes() / Math.max(1, time.toMillis());
    }

    long maxRate() {
        return plan.runSettings().maxRate().isPresent() ? plan.runSettings().hopefulRate() : Long.MAX_VALUE;
    }

    /**
     * The rate once a slice has taken so long. It rises, so that a class of the key's hash fills most of a run and the heap
     * is scanned no more often than need be. A range says less, since it may be empty. And while some slice has not ended,
     * the cut that it needs must stay.
     */
    long rateAfter(List<SavedSlice> slices, long rate, Duration elapsed) {
        long seen = rateOver(elapsed) / slices.size();
        long trusted = isByRange(slices) ? Math.min(seen / 4, plan.runSettings().hopefulRate()) : seen * 2 / 3;
        return worst(slices).failures() > 0 ? rate : Math.max(rate, trusted);
    }

    boolean isUneven(int slices, long rowsInOne) {
        return slices > 1
                && rowsInOne > MAX_SHARES_IN_A_SLICE * (1 + plan.size().rows() / slices);
    }

    private double runs(long rate) {
        return budget.runs(bytes(), rate);
    }

    List<Slice> slices(List<SavedSlice> saved) {
        if (!isByRange(saved)) {
            return Slice.byHash(plan, hashClass, saved.size());
        }
        Optional<ColumnPlan> column = column(saved.get(0).partitionKey());
        List<KeyRange> ranges = KeyRange.around(bounds(saved)).stream()
                .map(range -> column.map(range::ofPartitions).orElse(range))
                .toList();
        List<Slice> slices = Slice.byRange(plan, hashClass, ranges);
        return column.isEmpty() && plan.tables().both(Table::physical)
                ? IntStream.range(0, slices.size())
                        .mapToObj(i -> slices.get(i).checking(pages(saved, i)))
                        .toList()
                : slices;
    }

    private static Pair<Slice.Pages> pages(List<SavedSlice> slices, int index) {
        return Pair.of(side -> new Slice.Pages(
                slices.get(index).firstPage(side),
                index + 1 < slices.size() ? slices.get(index + 1).firstPage(side) : Long.MAX_VALUE));
    }

    private Optional<ColumnPlan> column(String name) {
        return plan.key().stream().filter(column -> column.name().equals(name)).findFirst();
    }

    static boolean isByRange(List<SavedSlice> slices) {
        return !slices.get(0).upTo().isEmpty();
    }

    private static List<List<String>> bounds(List<SavedSlice> slices) {
        return slices.stream()
                .map(SavedSlice::upTo)
                .filter(bound -> !bound.isEmpty())
                .toList();
    }

    /** Whether a lower rate can still give more slices. */
    boolean canCutFiner(List<SavedSlice> slices, long rate) {
        int groups = isByRange(slices) ? plan.size().partitions() : 0;
        int most = count(MAX_RANGES, plan.ordered() ? MAX_RANGES : Math.max(groups, MAX_HASH_CLASSES));
        return slices.size() < most && runs(rate) < most;
    }

    /**
     * New slices, each as old as the oldest of those that it overlaps.
     *
     * @param sample whether the statistics have already given a bad cut
     */
    Cut cut(Retry retry, Cut before, long rate, boolean sample) {
        List<SavedSlice> old = before.slices;
        if (demand(rate) <= 1) {
            return new Cut(byHash(old, rate), false);
        }
        // All tables are cut before any is compared, so one that is locked must not use up the time.
        Duration wait = Stream.concat(
                        budget
                                .maxTime()
                                .map(time -> time.dividedBy(RANGES_A_RUN).plusMillis(1))
                                .stream(),
                        Stream.of(plan.settings().lockTimeout()))
                .min(Duration::compareTo)
                .orElseThrow();
        return retry.with("table \"" + plan.name() + "\"", sessions -> {
            sessions.each(session -> session.begin(plan.settings().withLockTimeout(wait), ""));
            Cut cut = byPartitions(sessions, old, rate)
                    .map(slices -> new Cut(slices, false))
                    .or(() -> byKey(sessions, before, rate, sample))
                    .orElseGet(() -> new Cut(byHash(old, rate), false));
            sessions.each(Session::commit);
            return cut;
        });
    }

    private Optional<List<SavedSlice>> byPartitions(SessionPair sessions, List<SavedSlice> old, long rate) {
        long bytesEach = plan.size().bytes() / rangeCount(rate, RANGES_A_RUN);
        // The other cut may be by hash, where each class scans every partition, and without a key hashes it too.
        double pieces = plan.ordered() ? demand(rate) : Math.min(demand(rate), MAX_RUNS_TO_SCAN_AGAIN);
        long maxBytes = plan.layout().keyless()
                ? Long.MAX_VALUE
                : (long) ((double) plan.size().bytes() / pieces);
        return PartitionCutter.column(sessions, plan).flatMap(column -> {
            List<List<String>> bounds = PartitionCutter.bounds(sessions.side1(), plan, column, bytesEach, maxBytes);
            return byRanges(sessions.side1(), old, bounds, column.name(), NO_PAGES);
        });
    }

    private Optional<Cut> byKey(SessionPair sessions, Cut before, long rate, boolean sample) {
        Session side1 = sessions.side1();
        if (!plan.ordered()) {
            return Optional.empty();
        }
        boolean inOrder = KeyRangeCutter.heapFollowsKey(side1, plan);
        boolean limited = plan.runSettings().maxRate().isPresent();
        int maxRunsByHash = before.scattered ? MAX_RUNS_TO_SCAN_AGAIN : MAX_HASH_CLASSES;
        if (!inOrder && runs(rate) <= (limited ? MAX_LIMITED_RUNS_BY_HASH : maxRunsByHash)) {
            return Optional.empty();
        }
        // Under --max-rate each row of a scattered range counts as a page.
        double pagesEach = (double) PAGE_BYTES
                * (double) plan.size().rows()
                / (double) plan.size().bytes();
        double eachRun = inOrder ? RANGES_A_RUN : limited ? Math.max(2, 2 * pagesEach) : 2;
        List<KeyRange> ranges = KeyRangeCutter.of(side1, plan, rangeCount(rate, eachRun), sample);
        Pair<IntToLongFunction> firstPages = sessions.both(session -> {
            long[] pages = KeyRangePages.first(session, plan, ranges, inOrder);
            return slice -> pages[slice];
        });
        return byRanges(
                        side1,
                        before.slices,
                        ranges.stream().skip(1).map(KeyRange::after).toList(),
                        "",
                        firstPages)
                .map(slices -> new Cut(slices, !inOrder));
    }

    private Optional<List<SavedSlice>> byRanges(
            Session side1,
            List<SavedSlice> old,
            List<List<String>> bounds,
            String partitionKey,
            Pair<IntToLongFunction> firstPages) {
        if (bounds.isEmpty()) {
            return Optional.empty();
        }
        List<SavedSlice> slices =
                evenly(old, KeyRange.around(bounds).stream().map(KeyRange::upTo).toList(), partitionKey, firstPages);
        if (isByRange(old) && old.get(0).partitionKey().equals(partitionKey)) {
            List<ColumnPlan> columns = column(partitionKey).map(List::of).orElse(plan.key());
            int[] below = KeyRangeCutter.boundsBelow(side1, plan, columns, bounds(old), bounds);
            Set<List<String>> oldBounds = Set.copyOf(bounds(old));
            for (int i = 0; i < slices.size(); i++) {
                int first = i == 0 ? 0 : below[i - 1] + (oldBounds.contains(bounds.get(i - 1)) ? 1 : 0);
                int last = i == below.length ? old.size() - 1 : below[i];
                Pair<Slice.Pages> pages = pages(slices, i);
                List<SavedSlice> overlapped = new ArrayList<>(old.subList(Math.min(first, last), last + 1));
                IntStream.range(0, old.size())
                        .filter(each -> partitionKey.isEmpty()
                                && Stream.of(Side.values())
                                        .anyMatch(side ->
                                                pages(old, each).get(side).overlaps(pages.get(side))))
                        .forEach(each -> overlapped.add(old.get(each)));
                slices.set(i, slices.get(i).with(worst(overlapped)));
            }
        }
        return Optional.of(slices);
    }

    /** A finer cut splits each class of the old one, so that the round which is under way is not lost. */
    private List<SavedSlice> byHash(List<SavedSlice> old, long rate) {
        int classes = isByRange(old) ? 1 : old.size();
        int wanted = count(runs(rate), MAX_HASH_CLASSES);
        int count = wanted > classes
                ? count(classes * Math.max(2, Math.rint((double) wanted / classes)), MAX_HASH_CLASSES)
                : wanted;
        if (count == old.size() && !isByRange(old)) {
            return old;
        }
        List<SavedSlice> slices = evenly(old, Collections.nCopies(count, List.of()), "", NO_PAGES);
        if (classes > 1 && count % classes == 0) {
            IntStream.range(0, count)
                    .forEach(i -> slices.set(
                            i, slices.get(i).with(old.get(i % classes).attempts())));
        }
        return slices;
    }

    private int rangeCount(long rate, double eachRun) {
        return count(runs(rate) > 1 ? runs(rate) * eachRun : 1, MAX_RANGES);
    }

    private int count(double wanted, int max) {
        double count = Math.min(Math.ceil(wanted), (double) Math.min(max, bytes() / MIN_SLICE_BYTES));
        return Math.max(plan.scan().slices(), (int) count);
    }

    /** Slices as old as the oldest before. Until one is compared, it counts an equal share of the rows. */
    private static List<SavedSlice> evenly(
            List<SavedSlice> old,
            List<List<String>> upperBounds,
            String partitionKey,
            Pair<IntToLongFunction> firstPages) {
        Attempts worst = worst(old);
        long rows1 = old.stream().mapToLong(SavedSlice::rows1).sum();
        long rows2 = old.stream().mapToLong(SavedSlice::rows2).sum();
        int count = upperBounds.size();
        List<SavedSlice> slices = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            slices.add(new SavedSlice(
                    upperBounds.get(i),
                    partitionKey,
                    firstPages.side1().applyAsLong(i),
                    firstPages.side2().applyAsLong(i),
                    worst,
                    (rows1 + i) / count,
                    (rows2 + i) / count));
        }
        return slices;
    }

    static Attempts worst(List<SavedSlice> slices) {
        return slices.stream().map(SavedSlice::attempts).reduce(Attempts::worse).orElseThrow();
    }
}

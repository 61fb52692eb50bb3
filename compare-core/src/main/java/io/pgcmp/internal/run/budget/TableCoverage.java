package io.pgcmp.internal.run.budget;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.run.Retry;
import io.pgcmp.internal.run.budget.KnownDifferences.KnownRows;
import io.pgcmp.internal.run.budget.SavedTable.Pass;
import io.pgcmp.internal.run.budget.SavedTable.SavedSlice;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Coverage;
import io.pgcmp.model.Method;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Shard;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What is known of one table, from earlier runs and from this one. Each change goes to the store. Thread-safe. */
public final class TableCoverage {
    private static final double CUT_AGAIN = -1;

    private final CoverageStore store;
    private final TablePlan plan;
    private final TableCutter cutter;
    private final String identity;
    private final Map<String, String> files;
    private final KnownDifferences known;
    private final long startedAt;

    /** This run's times, notes and errors. */
    private final List<TableResult> remarks = new ArrayList<>();

    private List<SavedSlice> slices = new ArrayList<>(List.of(SavedSlice.NEW));
    private double cutFor;
    private boolean scattered;
    private boolean fitted;
    private boolean fittedBeforeThisRun;
    private long rate;
    private Method method = Method.DIGEST;
    private @Nullable Pass pass;
    private Attempts followed = Attempts.NONE;
    private long followedFrom;
    private int comparedSlices;

    /** A table that was altered or rewritten starts over, but keeps its known differences. */
    public TableCoverage(CoverageStore store, TablePlan plan, Shard hashClass, Map<String, String> files, long now) {
        this.store = store;
        this.plan = plan;
        this.files = files;
        startedAt = now;
        cutter = new TableCutter(plan, hashClass, plan.runSettings().budget().orElseThrow());
        identity = SavedTable.identityOf(plan, hashClass);
        rate = plan.runSettings().hopefulRate();
        Optional<SavedTable> saved = store.table(plan.name());
        known = new KnownDifferences(store, plan, saved.map(SavedTable::known).orElse(List.of()), now);
        saved.filter(table -> table.holdsFor(identity, files)).ifPresent(table -> restore(table, now));
    }

    private void restore(SavedTable table, long now) {
        slices = new ArrayList<>(table.slices());
        slices.replaceAll(slice -> slice.with(slice.attempts().asOf(now)));
        cutFor = table.cutFor();
        scattered = table.scattered();
        fitted = table.fitted();
        fittedBeforeThisRun = fitted;
        rate = Math.min(table.rate(), cutter.maxRate());
        method = table.method();
        pass = table.pass();
        followed = table.followed().asOf(now);
        followedFrom = Math.min(table.followedFrom(), followed.doneAt());
    }

    public TablePlan plan() {
        return plan;
    }

    public KnownDifferences known() {
        return known;
    }

    /** Cuts the table anew if its size or the budget has changed much. */
    public synchronized void cut(Retry retry) {
        double demand = cutter.demand(rate);
        boolean changed = Math.max(demand, cutFor) >= 2 * Math.min(demand, cutFor);
        if (cutFor == CUT_AGAIN || (changed && (demand > 1 || slices.size() > 1))) {
            if (slices.size() == 1) {
                followed = slices.get(0).attempts();
                followedFrom = followed.doneAt();
            }
            TableCutter.Cut cut = cutter.cut(retry, new TableCutter.Cut(slices, scattered), rate, cutFor == CUT_AGAIN);
            slices = new ArrayList<>(cut.slices());
            scattered = cut.scattered();
            cutFor = demand;
        }
    }

    public synchronized List<Slice> slices() {
        return cutter.slices(slices);
    }

    /** How much a slice reads beyond its own rows, which is all that its scan counts towards {@code --max-rate}. */
    public synchronized long uncountedBytes(Slice slice) {
        long read = Math.min(plan.size().heapBytes(), slice.rows() * TableCutter.PAGE_BYTES);
        return scattered ? Math.max(0, read - slice.bytes()) : 0;
    }

    public synchronized long comparedAt(int slice) {
        return slices.get(slice).attempts().doneAt();
    }

    public synchronized long oldestSliceAt() {
        return TableCutter.worst(slices).doneAt();
    }

    /** Slices from before this time are due whatever their age, since a pass must end before the table can match. */
    public synchronized long dueBefore(long cutoff) {
        return Math.max(known.doubtedAt(), pass != null && followedFrom < cutoff ? pass.startedAt() : 0);
    }

    /** The lowest goes first. */
    public synchronized long rank(int slice) {
        return slices.get(slice).attempts().rank(comparedAt(slice));
    }

    public synchronized void begin(int slice, long at) {
        change(slice, attempts -> attempts.begun(at));
        put();
    }

    /** A slice with unsettled rows or an error is still to be compared. */
    public void compared(int slice, TableResult result, long at) {
        known.add(result, at);
        synchronized (this) {
            if (remark(result)) {
                slices.set(slice, slices.get(slice).compared(at, result.counts()));
                method = requireNonNull(result.method());
                comparedSlices++;
                fitted = true;
                rate = cutter.rateAfter(slices, rate, result.elapsed());
                cutFor = cutter.isUneven(slices.size(), result.counts().rows1()) ? CUT_AGAIN : cutFor;
            }
            put();
        }
    }

    public synchronized void begunTooLate(int slice) {
        change(slice, Attempts::inPlace);
    }

    public synchronized void change(int slice, UnaryOperator<Attempts> change) {
        slices.set(slice, slices.get(slice).with(change.apply(slices.get(slice).attempts())));
    }

    /**
     * A slice had most of the time that a run has for slices, and did not end. Each further class of the hash costs a scan in
     * every round, so one slow run, as beside a batch job, does not undo a cut that has fitted.
     */
    public synchronized void tooSlow(int slice, Duration maxTime) {
        String next = "the table cannot be cut finer, so it needs a longer one";
        fitted = false;
        if (fittedBeforeThisRun && !TableCutter.isByRange(slices)) {
            begunTooLate(slice);
            next = "the next run tries it again";
        } else if (cutter.canCutFiner(slices, rate)) {
            rate = Math.max(1, Math.min(rate, cutter.rateOver(maxTime)) / (slices.size() == 1 ? 3 : 2));
            cutFor = CUT_AGAIN;
            next = "the next run cuts the table finer if it can";
        } else if (!TableCutter.isByRange(slices)) {
            // Each of the other classes of the hash would use up a run too, and leave none for other tables.
            slices.replaceAll(each -> each.with(each.attempts().deferred(startedAt)));
        }
        Note note = Note.Code.COVERAGE.note("a slice did not end within --max-time; " + next);
        remarks.add(result(Counts.ZERO, Duration.ZERO, List.of(note)));
        put();
    }

    public void recheck(KnownRows rows, long at, UnaryOperator<TableResult> recheck) {
        TableResult before = known.begin(rows, at);
        put();
        TableResult left = recheck.apply(before);
        remark(left);
        if (left.error() == null) {
            known.replace(rows, left, at);
        }
        put();
    }

    /** Whether a lost row could move from a slice that is yet to be compared into one that has been. */
    public synchronized boolean needsFollowing() {
        return slices.size() > 1 && plan.isLogicalReplica();
    }

    /** Starts a pass unless one is under way. */
    public synchronized void startPass(Pair<String> snapshots, long now) {
        Pass current = pass;
        if (current == null
                || slices.stream().allMatch(slice -> slice.attempts().doneAt() < current.startedAt())) {
            pass = new Pass(now, snapshots.side1(), snapshots.side2());
        }
    }

    /** The rank of following the rows that were written during the pass, if every slice has been compared in it. */
    public synchronized OptionalLong followingRank() {
        return needsFollowing() && pass != null && oldestSliceAt() >= pass.startedAt()
                ? OptionalLong.of(followed.rank(0))
                : OptionalLong.empty();
    }

    /** Ends the pass if it is complete. {@code follow} is given the pass's snapshots. */
    public void follow(long at, Function<Pair<String>, TableResult> follow) {
        Pass ending;
        synchronized (this) {
            if (followingRank().isEmpty() || followed.triedAt() >= startedAt) {
                return;
            }
            ending = requireNonNull(pass);
            followed = followed.begun(at);
            put();
        }
        TableResult found = follow.apply(new Pair<>(ending.snapshot1(), ending.snapshot2()));
        known.add(found, at);
        synchronized (this) {
            if (remark(found)) {
                followed = Attempts.done(at);
                followedFrom = ending.startedAt();
                pass = null;
            }
            put();
        }
    }

    /** Returns whether the work left nothing open. The notes on differences stay with those, and go when they do. */
    private synchronized boolean remark(TableResult result) {
        List<Note> notes = result.counts().listed() > 0 ? List.of() : result.typedNotes();
        remarks.add(result.error() != null ? result : result(Counts.ZERO, result.elapsed(), notes));
        return result.error() == null && result.counts().unsettled() == 0;
    }

    private TableResult result(Counts counts, Duration elapsed, List<Note> notes) {
        return plan.result(method, counts, elapsed, notes, List.of());
    }

    public synchronized TableResult differences(TempFile tempFile) {
        return known.result(method, tempFile);
    }

    /** The table's result. Slices that were compared before {@code cutoff} do not count as covered. */
    public synchronized TableResult finish(long cutoff, TempFile tempFile) {
        long verifiedAt = Math.min(oldestSliceAt(), needsFollowing() ? followedFrom : Long.MAX_VALUE);
        known.dropFoundBefore(Math.min(oldestSliceAt(), needsFollowing() ? followed.doneAt() : Long.MAX_VALUE));
        put();
        List<TableResult> parts = new ArrayList<>(List.of(differences(tempFile)));
        parts.addAll(remarks);
        Counts rows = slices.stream()
                .map(slice -> Counts.ofRows(slice.rows1(), slice.rows2()))
                .reduce(Counts.ZERO, Counts::plus);
        long recent = slices.stream()
                .filter(slice -> slice.attempts().doneAt() >= cutoff)
                .count();
        boolean onlyFollowingLeft = recent == slices.size() && verifiedAt < cutoff;
        parts.add(result(
                rows,
                Duration.ZERO,
                onlyFollowingLeft
                        ? List.of(
                                Note.Code.COVERAGE.note(
                                        "a lost row could have moved between slices. The search for such rows ends each round,"
                                                + " so --max-age must span two rounds, and a scan of side 1's table must fit into one run"))
                        : List.of()));
        long each = Math.max(1, cutter.bytes() / slices.size());
        Coverage coverage = new Coverage(
                verifiedAt == 0 ? null : Instant.ofEpochMilli(verifiedAt),
                cutter.budget().maxAge(),
                each * slices.size(),
                each * recent - (onlyFollowingLeft ? 1 : 0),
                each * comparedSlices);
        return DifferenceSpool.joinTables(parts).get(0).withCoverage(coverage);
    }

    private synchronized void put() {
        store.put(
                plan.name(),
                new SavedTable(
                        identity,
                        files,
                        cutFor,
                        scattered,
                        fitted,
                        rate,
                        method,
                        List.copyOf(slices),
                        pass,
                        followed,
                        followedFrom,
                        known.files()));
    }
}

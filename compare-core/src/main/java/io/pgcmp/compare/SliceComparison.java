package io.pgcmp.compare;

import io.pgcmp.connect.Sessions;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Method;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import io.pgcmp.plan.Hashes;
import io.pgcmp.plan.TablePlan;
import io.pgcmp.slice.KeyRange;
import io.pgcmp.slice.Progress;
import io.pgcmp.slice.Slice;
import io.pgcmp.spool.Differences;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Compares one slice under one pair of snapshots, by whichever method suits it. */
public final class SliceComparison {
    /** Below this size, moving the rows is quicker than the digest's round trips. */
    static final long SMALL_BYTES = 512 << 10;

    /** The method that was used, the counts of rows on each side, and what differs. */
    public record Outcome(Method method, Counts rows, Differences differences) {}

    private final Workplace workplace;
    private final Slice slice;
    private final TablePlan plan;

    public SliceComparison(Workplace workplace, Slice slice) {
        this.workplace = workplace;
        this.slice = slice;
        plan = slice.plan();
    }

    /** The method that the slice starts with; {@code auto} may still turn from the digest to blocks. */
    public static Method method(Slice slice) {
        Method asked = slice.plan().options().get(Options.METHOD);
        boolean blocks = slice.bytes() < SMALL_BYTES
                || slice.plan().tables().either(table -> table.size().bytes() == 0);
        return asked != Method.AUTO ? asked : blocks ? Method.BLOCKS : Method.DIGEST;
    }

    /** The first query that a side is sent. */
    public static String sql(Slice slice, Side side) {
        if (method(slice) == Method.DIGEST) {
            return new CoarseSums(slice, slice.plan().key(), Hashes.fresh(slice.plan())).sql(side, "");
        }
        return slice.plan().ordered()
                ? KeyOrderBlocks.sql(slice, side, KeyRange.ALL)
                : HashOrderBlocks.sql(slice, side, Hashes.fresh(slice.plan()), "");
    }

    /**
     * Reads in the {@linkplain Snapshots#begin snapshots} that the sessions have taken.
     *
     * @param settling whether the differences will be looked up again by key
     */
    public Outcome run(Sessions sessions, int workers, boolean settling) {
        Differences found = new Differences(workplace.scratch());
        // A filter hides a row's partner on the other side, so only a changed row with a unique key is certain.
        Differences doubtful = new Differences(workplace.scratch());
        boolean filtered = !plan.selected(Side.ONE).isEmpty();
        boolean unique = plan.unique();
        Consumer<Difference> sort =
                difference -> (filtered && !(unique && difference.kind() == Difference.Kind.CHANGED) ? doubtful : found)
                        .add(difference);
        // Another connection would see a foreign table, or a view of one, at another time.
        boolean shareable = plan.tables().both(table -> table.size().pages() > 0);
        try (Progress.Task progress = workplace.progress().start(slice.bytes())) {
            Crew crew = new Crew(workplace, plan, sessions, shareable ? workers : 1);
            Outcome outcome = compare(new Scan(slice, crew, workplace.throttle(), progress, sort), found);
            if (!doubtful.isEmpty() || !found.isEmpty()) {
                sessions.each(session -> crew.tune(session, false, false));
                new Lookup(plan).rejudge(sessions, doubtful, found::add);
            }
            if (settling) {
                requireSoundIndexes(sessions, found);
            }
            return outcome;
        }
    }

    /** An index on text that a change of glibc has broken would hide the differing rows, and settling would clear them. */
    private void requireSoundIndexes(Sessions sessions, Differences found) {
        if (!plan.unique()
                || plan.key().stream().allMatch(column -> column.columns().both(each -> each.collation() == null))) {
            return;
        }
        AtomicLong again = new AtomicLong();
        new Lookup(plan).rejudge(sessions, found, difference -> again.incrementAndGet());
        if (again.get() != found.counts().confirmed()) {
            throw new PgcmpException("rows differ that the key's index does not find on one of the sides")
                    .hint(
                            "The index is corrupt, as after a change of glibc or ICU. REINDEX it, or list the rows with --as-is.");
        }
    }

    private Outcome compare(Scan scan, Differences found) {
        if (method(slice) == Method.DIGEST) {
            Digest digest = new Digest(scan);
            Counts rows = digest.sum(workplace.listener().showsProgress());
            if (!digest.muchDiffers() || plan.options().get(Options.METHOD) == Method.DIGEST) {
                if (!digest.isEqual()) {
                    new HashOrderBlocks(scan).compare(digest.narrow());
                }
                return new Outcome(Method.DIGEST, rows, found);
            }
        }
        scan.crew().leader().each(session -> scan.crew().tune(session, false, false));
        Counts rows = plan.ordered()
                ? new KeyOrderBlocks(scan).compare()
                : new HashOrderBlocks(scan).compare(Pair.of(side -> ""));
        return new Outcome(Method.BLOCKS, rows, found);
    }
}

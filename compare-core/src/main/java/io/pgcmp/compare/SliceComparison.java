package io.pgcmp.compare;

import io.pgcmp.connect.Sessions;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Method;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import io.pgcmp.plan.Hashes;
import io.pgcmp.plan.TablePlan;
import io.pgcmp.slice.KeyRange;
import io.pgcmp.slice.Progress;
import io.pgcmp.slice.Slice;
import io.pgcmp.spool.Differences;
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
     * @param settling whether the differences will be settled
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
            boolean keysSuffice = workplace.purpose() == Workplace.Purpose.KEYS && !settling && !filtered;
            Outcome outcome = compare(new Scan(slice, crew, workplace.throttle(), progress, sort), found, keysSuffice);
            if (!doubtful.isEmpty() || !found.isEmpty()) {
                sessions.each(session -> crew.tune(session, false, false));
                IndexCheck.run(sessions, plan, doubtful);
                if (settling || workplace.purpose() != Workplace.Purpose.REPORT) {
                    IndexCheck.run(sessions, plan, found);
                }
                new Lookup(plan).rejudge(sessions, doubtful, found::add);
            }
            return outcome;
        }
    }

    private Outcome compare(Scan scan, Differences found, boolean keysSuffice) {
        Scan blocks = scan;
        if (method(slice) == Method.DIGEST) {
            Digest digest = new Digest(scan);
            Counts rows = digest.sum(workplace.listener().showsProgress());
            if (!digest.muchDiffers() || plan.options().get(Options.METHOD) == Method.DIGEST) {
                if (!digest.isEqual()) {
                    new HashOrderBlocks(scan).compare(digest.narrow());
                }
                return new Outcome(Method.DIGEST, rows, found);
            }
            blocks = keysSuffice ? scan.hashed() : scan;
        }
        scan.crew().leader().each(session -> scan.crew().tune(session, false, false));
        Counts rows = plan.ordered()
                ? new KeyOrderBlocks(blocks).compare()
                : new HashOrderBlocks(blocks).compare(Pair.of(side -> ""));
        return new Outcome(Method.BLOCKS, rows, found);
    }
}

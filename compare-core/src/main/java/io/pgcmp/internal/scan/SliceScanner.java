package io.pgcmp.internal.scan;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.plan.KeyRange;
import io.pgcmp.internal.plan.ScanPlan.IndexPolicy;
import io.pgcmp.internal.plan.ScanPlan.ScanMethod;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.scan.blocks.HashOrderBlocks;
import io.pgcmp.internal.scan.blocks.KeyOrderBlocks;
import io.pgcmp.internal.scan.digest.DigestScan;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Method;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Compares one slice under one pair of snapshots, by the method that its plan names. */
public final class SliceScanner {

    /** The method that was used, the counts of rows on each side, and what differs. */
    public record ScanResult(Method method, Counts rows, DifferenceSpool differences, List<Note> notes) {}

    /** An index is proven if it gave every row. One on text may still hold them in an order that is no longer right. */
    private record RowsRead(Method method, Counts rows, boolean provesIndex) {}

    private final RunContext context;
    private final Slice slice;
    private final TablePlan plan;

    public SliceScanner(RunContext context, Slice slice) {
        this.context = context;
        this.slice = slice;
        plan = slice.plan();
    }

    /** Reads in the {@linkplain Snapshots#begin snapshots} that the sessions have taken. */
    public ScanResult run(SessionPair sessions, int workers) {
        DifferenceSpool found = new DifferenceSpool(context.tempFile());
        // A filter hides a row's partner on the other side, so only a changed row with a unique key is certain.
        DifferenceSpool unconfirmed = new DifferenceSpool(context.tempFile());
        boolean filtered = !plan.selected(Side.ONE).isEmpty();
        boolean unique = plan.unique();
        Consumer<Difference> collect = difference -> {
            boolean certain = !filtered || (unique && difference.kind() == Difference.Kind.CHANGED);
            if (!certain) {
                unconfirmed.add(difference);
            } else if (difference.kind() != Difference.Kind.EXTRA
                    || !plan.tableSettings().ignoresExtra()) {
                found.add(difference);
            }
        };
        // Another connection would see a foreign table, or a view of one, at another time.
        boolean shareable = plan.tables().both(table -> table.size().pages() > 0);
        try (ScanProgress.Task progress = context.progress().start(slice.bytes())) {
            ParallelScan parallelScan = new ParallelScan(context, plan, sessions, shareable ? workers : 1);

            RowsRead read = compare(new SliceScan(slice, parallelScan, context.throttle(), progress, collect));
            setIndexScans(sessions, true);
            if (found.isEmpty() && unconfirmed.isEmpty()) {
                return new ScanResult(read.method, read.rows, found, List.of());
            }
            parallelScan.disableParallelQueryAndJit();
            IndexPolicy policy = plan.scan().indexPolicy();
            boolean checks = !read.provesIndex && policy != IndexPolicy.SKIP;
            boolean corrupt = checks && !IndexCheck.passes(sessions, plan, found);
            if ((corrupt && policy == IndexPolicy.REQUIRE) || !IndexCheck.passes(sessions, plan, unconfirmed)) {
                throw IndexCheck.failure();
            }
            new KeyReader(plan).compareAgain(sessions, unconfirmed, found::add);
            List<Note> notes = corrupt ? List.of(Note.Code.CORRUPT_INDEX.note(IndexCheck.CORRUPT)) : List.of();
            return new ScanResult(read.method, read.rows, found, notes);
        }
    }

    private RowsRead compare(SliceScan scan) {
        boolean repeatable = plan.filter().isEmpty(); // It may depend on the time.
        makeSureOfIndex(scan);
        Optional<Counts> equal =
                Optional.ofNullable(slice.pages()).flatMap(pages -> new RangeDigest(scan, pages).compare());
        if (equal.isPresent()) {
            return new RowsRead(Method.DIGEST, equal.get(), false);
        }
        // The digest is paced by ranges of pages, which would take each slice over the whole heap.
        if (slice.isTimedRange() && context.throttle().hasLimit() && plan.scan().method() != ScanMethod.DIGEST) {
            return blocks(scan, null);
        }
        if (plan.scan().method() == ScanMethod.BLOCKS) {
            // Where this count will not do, the index is checked by itself, which costs more.
            boolean counts = repeatable
                    && plan.ordered()
                    && slice.pieces() == 1
                    && !context.throttle().hasLimit();
            return blocks(scan, counts ? count(scan.leader()) : null);
        }
        scan.leader().each(session -> session.script(IndexCheck.NO_INDEX_ONLY_SCANS));
        DigestScan digest = new DigestScan(scan);
        Counts rows = digest.sum(context.listener().showsProgress());
        if (!digest.muchDiffers() || plan.scan().method() == ScanMethod.DIGEST) {
            if (!digest.isEqual()) {
                digest.narrow().forEach(conditions -> new HashOrderBlocks(scan).compare(conditions));
            }
            return new RowsRead(Method.DIGEST, rows, false);
        }
        scan.leader().each(session -> session.script("SET LOCAL enable_indexonlyscan = DEFAULT"));
        return blocks(plan.scan().hashesValues() ? scan.hashed() : scan, repeatable ? rows : null);
    }

    /** A range may be read through an index, and a row which that lacks would be compared by no range. */
    private void makeSureOfIndex(SliceScan scan) {
        boolean first = slice.range().after().isEmpty() && !slice.range().upTo().isEmpty();
        if (isOfPartitions()) {
            setIndexScans(scan.leader(), false);
        } else if (slice.pages() != null) {
            if (first && hasCollation()) {
                IndexCheck.requireInOrder(scan);
            }
        } else if (first && plan.ordered()) {
            IndexCheck.requireComplete(scan, KeyRange.ALL);
        }
    }

    private boolean isOfPartitions() {
        return slice.range().partitionKey() != null;
    }

    /** Only whole partitions can be read as cheaply without an index. */
    private void setIndexScans(SessionPair sessions, boolean allowed) {
        if (isOfPartitions()) {
            sessions.each(session -> session.script(IndexCheck.indexScans(allowed)));
        }
    }

    private Counts count(SessionPair sessions) {
        Pair<Long> rows =
                sessions.both(session -> IndexCheck.countInHeap(session, plan, plan.selected(session.side())));
        return Counts.ofRows(rows.side1(), rows.side2());
    }

    /** @param inHeap the counts of rows, if known; ranges of keys go through the index, which may lack some */
    private RowsRead blocks(SliceScan scan, @Nullable Counts inHeap) {
        scan.parallelScan().disableParallelQueryAndJit();
        if (!plan.ordered()) {
            scan.leader().each(session -> session.script(IndexCheck.NO_INDEX_ONLY_SCANS));
            return new RowsRead(Method.BLOCKS, new HashOrderBlocks(scan).compare(Pair.of(side -> "")), false);
        }
        setIndexScans(scan.leader(), true);
        KeyOrderBlocks blocks = new KeyOrderBlocks(scan);
        Counts rows = blocks.compare();
        if (inHeap != null && !inHeap.equals(rows)) {
            throw IndexCheck.failure();
        }
        if (inHeap == null && (slice.range().equals(KeyRange.ALL) || isOfPartitions())) {
            IndexCheck.requireComplete(scan, slice.range());
        }
        return new RowsRead(Method.BLOCKS, rows, inHeap != null && blocks.wentByIndex() && !hasCollation());
    }

    private boolean hasCollation() {
        return plan.key().stream().anyMatch(column -> column.columns().either(each -> each.collation() != null));
    }
}

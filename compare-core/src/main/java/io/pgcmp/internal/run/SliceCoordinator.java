package io.pgcmp.internal.run;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.plan.KeyRange;
import io.pgcmp.internal.plan.KeyRangeCutter;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.settle.ScanSnapshot;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Shard;
import io.pgcmp.model.TableResult;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Cuts tables into slices, takes the results that --state has saved, and compares the other slices. */
final class SliceCoordinator {
    private final RunContext context;
    private final Retry retry;
    private final Shard hashClass;
    private final @Nullable Checkpoint state;

    /** Takes the same class of key hashes of each table. */
    SliceCoordinator(RunContext context, Retry retry, Shard hashClass, @Nullable Checkpoint state) {
        this.context = context;
        this.retry = retry;
        this.hashClass = hashClass;
        this.state = state;
    }

    /** Returns a result for each slice. */
    Collection<TableResult> compare(List<TablePlan> plans, int jobs) {
        Queue<TableResult> parts = new ConcurrentLinkedQueue<>();
        List<Slice> slices = slices(plans, parts);
        Map<TablePlan, List<Slice>> slicedReplicas = slices.stream()
                .filter(slice -> slice.pieces() > 1 && slice.plan().isLogicalReplica())
                .collect(Collectors.groupingBy(Slice::plan));
        Pair<String> start =
                slicedReplicas.isEmpty() ? null : start(slices.get(0).plan());
        if (state != null) {
            state.savePlan();
        }
        SliceTask task = new SliceTask(context, retry);
        SliceScheduler scheduler = new SliceScheduler(context, jobs);
        scheduler.run(
                restore(slices, parts), (job, worker) -> task.run(job, worker, results -> finish(results, parts)));

        // A lost row may have moved into a slice that was already compared, so such tables get one more check.
        Map<String, List<TableResult>> byTable = DifferenceSpool.byTable(parts);
        scheduler.run(slicedReplicas.keySet().stream().map(Slice::whole).toList(), (job, worker) -> {
            TablePlan plan = job.get(0).plan();
            TableResult soFar = DifferenceSpool.joinTables(requireNonNull(byTable.get(plan.name())))
                    .get(0);
            if (soFar.error() == null && soFar.counts().unsettled() == 0) {
                parts.add(task.follow(requireNonNull(slicedReplicas.get(plan)), requireNonNull(start), soFar, worker));
            }
            return List.of();
        });
        return parts;
    }

    /** Adds the saved results to {@code parts}, and returns the slices that have none. */
    private List<Slice> restore(List<Slice> slices, Collection<TableResult> parts) {
        List<Slice> pending = new ArrayList<>();
        for (Slice slice : slices) {
            Optional.ofNullable(state)
                    .flatMap(saved -> saved.result(slice))
                    .ifPresentOrElse(parts::add, () -> pending.add(slice));
        }
        pending.forEach(slice -> context.progress().plan(slice.bytes()));
        return pending;
    }

    private void finish(Map<Slice, TableResult> results, Collection<TableResult> parts) {
        if (state != null) {
            state.save(results);
        }
        parts.addAll(results.values());
        results.keySet().forEach(slice -> context.progress().finish(slice.bytes()));
    }

    /** The snapshots from before any slice was compared, which a resumed run takes over. */
    private Pair<String> start(TablePlan plan) {
        Pair<String> now = retry.with("the snapshots", sessions -> ScanSnapshot.now(sessions, plan));
        Checkpoint saved = state;
        return saved == null ? now : Pair.of(side -> saved.firstSnapshot(side, now.get(side)));
    }

    private List<Slice> slices(List<TablePlan> plans, Collection<TableResult> failed) {
        List<Slice> slices = new ArrayList<>();
        for (TablePlan plan : plans) {
            try {
                slices.addAll(state == null ? cut(plan) : state.slices(plan, hashClass, () -> cut(plan)));
            } catch (PgcmpException e) {
                failed.add(TableResult.failed(plan.name(), e));
            }
        }
        return slices;
    }

    /** Key ranges can be read through the index, where a class of hashes always costs a whole scan. */
    private List<Slice> cut(TablePlan plan) {
        int count = plan.scan().slices();
        if (count == 1 || !plan.ordered()) {
            return Slice.byHash(plan, hashClass, count);
        }
        return retry.with("table \"" + plan.name() + "\"", sessions -> {
            Snapshots.begin(sessions.side1(), plan);
            List<KeyRange> ranges = KeyRangeCutter.of(sessions.side1(), plan, count);
            sessions.side1().commit();
            return Slice.byRange(plan, hashClass, ranges);
        });
    }
}

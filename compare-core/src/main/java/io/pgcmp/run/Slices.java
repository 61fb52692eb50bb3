package io.pgcmp.run;

import io.pgcmp.compare.Snapshots;
import io.pgcmp.compare.Workplace;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Shard;
import io.pgcmp.model.TableResult;
import io.pgcmp.plan.TablePlan;
import io.pgcmp.slice.Cuts;
import io.pgcmp.slice.KeyRange;
import io.pgcmp.slice.Slice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Cuts tables into slices, and has those compared whose results are not saved. */
final class Slices {
    private final Workplace workplace;
    private final Retry retry;
    private final Shard share;
    private final @Nullable State state;

    /** Takes the same share of each table. */
    Slices(Workplace workplace, Retry retry, Shard share, @Nullable State state) {
        this.workplace = workplace;
        this.retry = retry;
        this.share = share;
        this.state = state;
    }

    /** Returns a result for each slice. */
    Collection<TableResult> compare(List<TablePlan> plans, int jobs) {
        Queue<TableResult> parts = new ConcurrentLinkedQueue<>();
        List<Slice> pending = new ArrayList<>();
        for (Slice slice : slices(plans, parts)) {
            Optional.ofNullable(state)
                    .flatMap(saved -> saved.result(slice))
                    .ifPresentOrElse(parts::add, () -> pending.add(slice));
        }
        pending.forEach(slice -> workplace.progress().plan(slice.bytes()));
        Worker worker = new Worker(workplace, retry);
        new Scheduler(workplace, jobs)
                .run(
                        pending,
                        (job, workers) -> worker.run(job, workers, results -> {
                            if (state != null) {
                                state.save(results);
                            }
                            parts.addAll(results.values());
                            results.keySet()
                                    .forEach(slice -> workplace.progress().finish(slice.bytes()));
                        }));
        return parts;
    }

    private List<Slice> slices(List<TablePlan> plans, Collection<TableResult> failed) {
        List<Slice> slices = new ArrayList<>();
        for (TablePlan plan : plans) {
            try {
                slices.addAll(state == null ? cut(plan) : state.slices(plan, share, () -> cut(plan)));
            } catch (PgcmpException e) {
                failed.add(TableResult.failed(plan.name(), e));
            }
        }
        if (state != null) {
            state.savePlan();
        }
        return slices;
    }

    /** Key ranges can be read through the index, where a class of hashes always costs a whole scan. */
    private List<Slice> cut(TablePlan plan) {
        int count = Slice.needed(plan, share);
        if (count == 1 || !plan.ordered()) {
            return Slice.byHash(plan, share, count);
        }
        return retry.with("table \"" + plan.name() + "\"", sessions -> {
            Snapshots.begin(sessions.side1(), plan);
            List<KeyRange> ranges = Cuts.of(sessions.side1(), plan, count);
            sessions.side1().commit();
            return Slice.byRange(plan, share, ranges);
        });
    }
}

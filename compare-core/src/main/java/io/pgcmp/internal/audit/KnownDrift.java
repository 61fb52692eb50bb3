package io.pgcmp.internal.audit;

import io.pgcmp.internal.audit.history.RunHistory;
import io.pgcmp.internal.plan.RunSettings;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.report.diff.DiffFile;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.run.OtherShards;
import io.pgcmp.internal.run.budget.CoverageStore;
import io.pgcmp.model.Layout;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What an audit's earlier runs found, for a run that leaves rows unread: a shard, or one on a budget. */
final class KnownDrift {
    private final ComparisonRun run;
    private final boolean onBudget;
    private final Map<String, TableResult> tables = new LinkedHashMap<>();
    private final Set<Shard> shards = new HashSet<>();
    private @Nullable Result last;

    KnownDrift(ComparisonRun run, RunHistory history) {
        this.run = run;
        RunSettings settings = run.context().settings();
        onBudget = settings.budget().isPresent();
        try {
            if (onBudget || settings.shard().count() > 1) {
                read(history.diffs().iterator());
            }
        } catch (PgcmpException e) {
            run.context().listener().notice(e.getMessage() + "; its differences are not carried over");
        }
    }

    /** Takes the last run's tables. One that it could not compare is taken from the newest run that could. */
    private void read(Iterator<Path> diffs) {
        Set<String> wanted =
                run.comparisonPlan().plans().stream().map(TablePlan::name).collect(Collectors.toSet());
        while (diffs.hasNext() && (last == null || !wanted.isEmpty())) {
            Result result = DiffFile.read(diffs.next(), run.context().tempFile());
            shards.add(result.run().shard());
            for (TableResult table : result.tables()) {
                if (last == null || (wanted.contains(table.table()) && table.status() != Status.MATCH)) {
                    tables.put(table.table(), table);
                }
            }
            wanted.retainAll(result.tables().stream()
                    .filter(KnownDrift::wasNotCompared)
                    .map(TableResult::table)
                    .collect(Collectors.toSet()));
            last = last == null ? result : last;
        }
    }

    private static boolean wasNotCompared(TableResult table) {
        return table.layout().equals(Layout.NONE)
                || (table.error() != null
                        && table.coverage() == null
                        && table.counts().listed() == 0);
    }

    /** Saved slices know nothing of what a run without a budget has found since, so those tables start over. */
    void outdateSlices() {
        List<String> drifted = tables.values().stream()
                .filter(table -> table.coverage() == null && table.counts().listed() > 0)
                .map(TableResult::table)
                .toList();
        if (onBudget && !drifted.isEmpty()) {
            Path state = run.context().settings().stateDirectory().orElseThrow();
            try (CoverageStore store =
                    new CoverageStore(state, run.run(), run.context().tempFile())) {
                drifted.forEach(store::startOver);
                store.finish();
            }
        }
    }

    /** Adds the drift of other shards. On a budget, the state directory keeps it. */
    OtherShards.Carried carryInto(Result found) {
        return onBudget || last == null
                ? new OtherShards.Carried(found, List.of())
                : new OtherShards(run).carry(tables.values(), last.catalogFindings(), found);
    }

    /** The shards whose known differences this run looks at again. On a budget it looks only at its own. */
    Set<Shard> shards() {
        return onBudget ? Set.of() : shards;
    }
}

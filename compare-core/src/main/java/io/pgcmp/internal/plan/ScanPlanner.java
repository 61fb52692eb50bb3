package io.pgcmp.internal.plan;

import io.pgcmp.internal.plan.ScanPlan.IndexPolicy;
import io.pgcmp.internal.plan.ScanPlan.ScanMethod;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.model.Method;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses each table's {@link ScanPlan} from its size, the other tables of the shard, and the use of its differences. */
public final class ScanPlanner {
    /** Below this size, moving the rows is quicker than the digest's round trips. */
    public static final long MIN_DIGEST_BYTES = 512 << 10;

    private static final long MAX_BATCHED_BYTES = 4 << 20;
    private static final int MAX_BATCHED_PARTITIONS = 19;
    private static final int MAX_SLICES = 1000;

    private final RunSettings settings;
    private final ShardAssignment shard;

    ScanPlanner(RunSettings settings, ShardAssignment shard) {
        this.settings = settings;
        this.shard = shard;
    }

    List<TablePlan> plan(List<TablePlan> tables) {
        // A batch is one transaction, so its tables need the same session settings.
        Set<TablePlan> batched = tables.stream()
                .filter(table -> shard.has(table.name()) && suitsBatch(table))
                .collect(Collectors.groupingBy(TablePlan::settings))
                .values()
                .stream()
                .filter(alike -> alike.size() > 1)
                .flatMap(List::stream)
                .collect(Collectors.toSet());
        return tables.stream()
                .map(table -> table.withScan(new ScanPlan(
                        batched.contains(table),
                        method(table),
                        slices(table),
                        indexPolicy(table),
                        hashesValues(table))))
                .toList();
    }

    private boolean suitsBatch(TablePlan table) {
        return pieces(table) == 1
                && table.size().bytes() <= MAX_BATCHED_BYTES
                && table.size().partitions() <= MAX_BATCHED_PARTITIONS
                && table.tableSettings().method() != Method.BLOCKS;
    }

    private ScanMethod method(TablePlan table) {
        boolean small = table.size().bytes() / pieces(table) < MIN_DIGEST_BYTES
                || table.tables().either(side -> side.size().bytes() == 0);
        return switch (table.tableSettings().method()) {
            case BLOCKS -> ScanMethod.BLOCKS;
            case DIGEST -> ScanMethod.DIGEST;
            case AUTO -> small ? ScanMethod.BLOCKS : ScanMethod.DIGEST_OR_BLOCKS;
        };
    }

    /** The slices of all shards together. */
    private int pieces(TablePlan table) {
        return shard.ofEachTable().count() * slices(table);
    }

    /** So many that none holds its snapshots for too long. */
    private int slices(TablePlan table) {
        if (!settings.cutsTables()) {
            return 1;
        }
        double seconds = (double) table.size().bytes() / shard.ofEachTable().count() / settings.expectedRate();
        double slices =
                Math.ceil(seconds * 1000 / (double) settings.maxSnapshot().toMillis());
        return (int) Math.max(1, Math.min(MAX_SLICES, slices));
    }

    private IndexPolicy indexPolicy(TablePlan table) {
        if (table.mode() != ReplicationMode.NONE) {
            return IndexPolicy.REQUIRE; // Settling looks the keys up.
        }
        return switch (settings.use()) {
            case TEXT_REPORT -> IndexPolicy.SKIP;
            case JSONL_REPORT -> IndexPolicy.NOTE;
            case REPAIR_AND_REPORT, REPAIR_ONLY -> IndexPolicy.REQUIRE;
        };
    }

    /**
     * Settling, and the search for a row's partner beyond a filter, need the real values. So does a repair without a unique
     * key, which lists some rows as they were scanned: those that it cannot place in an inheritance tree, for one.
     */
    private boolean hashesValues(TablePlan table) {
        return settings.use() == DifferenceUse.REPAIR_ONLY
                && table.mode() == ReplicationMode.NONE
                && table.unique()
                && table.selected(Side.ONE).isEmpty();
    }
}

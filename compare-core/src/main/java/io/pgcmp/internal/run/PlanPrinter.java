package io.pgcmp.internal.run;

import io.pgcmp.internal.check.CatalogRows;
import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.plan.KeyRange;
import io.pgcmp.internal.plan.RowHashes;
import io.pgcmp.internal.plan.ScanPlan;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.scan.blocks.HashOrderBlocks;
import io.pgcmp.internal.scan.blocks.KeyOrderBlocks;
import io.pgcmp.internal.scan.digest.CoarseSums;
import io.pgcmp.internal.scan.digest.SmallTableDigest;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Prints the plan for {@code --explain}, and decides nothing. */
final class PlanPrinter {
    private PlanPrinter() {}

    static List<String> of(ComparisonPlan comparisonPlan, int jobs) {
        List<String> lines = new ArrayList<>();
        lines.add("workers: at most " + jobs + " on each server");
        comparisonPlan.notes().forEach(note -> lines.add("note: " + note.text()));
        for (TablePlan plan : comparisonPlan.plansOfShard()) {
            lines.add("");
            lines.add(plan.name());
            table(plan, comparisonPlan.shard().ofEachTable()).forEach(line -> lines.add("  " + line));
        }
        for (TableResult decided : comparisonPlan.decidedOfShard()) {
            lines.add("");
            lines.add(decided.table());
            decided.findings().forEach(finding -> lines.add("  schema difference: " + finding.describe()));
            Optional.ofNullable(decided.error())
                    .ifPresent(error -> ("error: " + error).lines().forEach(line -> lines.add("  " + line)));
        }
        if (comparisonPlan.shard().hasSequences()) {
            lines.addAll(List.of("", CatalogRows.SEQUENCES, "  each sequence's next value"));
        }
        return lines;
    }

    private static List<String> table(TablePlan plan, Shard hashClass) {

        List<String> lines = new ArrayList<>();
        lines.add("size: " + Units.size(plan.size().bytes()) + ", about "
                + plan.size().rows() + " rows");
        lines.add("key: "
                + (plan.layout().keyless()
                        ? "none"
                        : String.join(", ", plan.layout().key())));
        lines.add("columns: " + String.join(", ", plan.layout().columns()));
        lines.add("method: " + method(plan));
        lines.add("slices: " + slices(plan, hashClass));
        lines.add("settling: "
                + switch (plan.mode()) {
                    case NONE -> "none; the snapshots are compared as they are";
                    case SUBSCRIPTION -> "by the subscription's applied position";
                    case STANDBY -> "by the standby's replay position";
                    case BY_TIME -> "by time";
                    case UNKNOWN_SOURCE -> "none; differences stay unsettled, since the table's source is not known";
                });
        plan.findings().forEach(finding -> lines.add("schema difference: " + finding.describe()));
        plan.notes().forEach(note -> lines.add("note: " + note.text()));
        for (Side side : Side.values()) {
            lines.add(side + ": " + firstQuery(plan, hashClass, side));
        }
        return lines;
    }

    /** Begins with the method that a table is reported with if it matches. */
    private static String method(TablePlan plan) {
        String blocks = "blocks by " + (plan.ordered() ? "key range" : "hash of the key");
        String alone = switch (plan.scan().method()) {
            case BLOCKS -> blocks;
            case DIGEST -> "digest";
            case DIGEST_OR_BLOCKS -> "digest; if much differs, " + blocks;
        };
        return plan.scan().batched() ? "digest with other small tables; if that shows no match, " + alone : alone;
    }

    private static String slices(TablePlan plan, Shard hashClass) {
        int count = plan.scan().slices();
        if (count == 1) {
            return "1";
        }
        long rate = plan.runSettings().expectedRate();
        return count + ", each about "
                + Units.time(Duration.ofSeconds(plan.size().bytes() / hashClass.count() / count / rate)) + " at "
                + Units.size(rate) + "/s; at worst each reads the heap again, "
                + Units.size(count * plan.size().heapBytes()) + " in all";
    }

    /** The bounds of key ranges are found by reading rows, so they are left out. */
    private static String firstQuery(TablePlan plan, Shard hashClass, Side side) {
        Slice slice = Slice.byHash(
                        plan, hashClass, plan.ordered() ? 1 : plan.scan().slices())
                .get(0);
        RowHashes hashes = RowHashes.fresh(plan);
        if (slice.batched()) {
            return SmallTableDigest.sql(plan, side, hashes);
        }
        if (plan.scan().method() != ScanPlan.ScanMethod.BLOCKS) {
            return new CoarseSums(slice, plan.key(), hashes).sql(side, "");
        }
        return plan.ordered()
                ? KeyOrderBlocks.sql(slice, side, KeyRange.ALL)
                : HashOrderBlocks.sql(slice, side, hashes, "");
    }
}

package io.pgcmp.internal.run;

import io.pgcmp.internal.check.SequenceCheck;
import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.scan.SliceScanner;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Words the plan for {@code --explain}. */
public final class PlanPrinter {
    private PlanPrinter() {}

    public static List<String> of(ComparisonPlan comparisonPlan, ShardAssignment share, int jobs) {
        List<String> lines = new ArrayList<>();
        lines.add("workers: at most " + jobs + " on each server");
        comparisonPlan.notes().forEach(note -> lines.add("note: " + note.text()));
        for (TablePlan plan : share.plans()) {
            lines.add("");
            lines.add(plan.name());
            table(plan, share.ofEachTable()).forEach(line -> lines.add("  " + line));
        }
        for (TableResult decided : share.decided()) {
            lines.add("");
            lines.add(decided.table());
            decided.findings().forEach(finding -> lines.add("  schema difference: " + finding.describe()));
            Optional.ofNullable(decided.error())
                    .ifPresent(error -> ("error: " + error).lines().forEach(line -> lines.add("  " + line)));
        }
        if (share.hasSequences()) {
            lines.addAll(List.of("", SequenceCheck.TABLE, "  each sequence's next value"));
        }
        return lines;
    }

    private static List<String> table(TablePlan plan, Shard share) {
        int count = Slice.needed(plan, share);
        Slice slice = Slice.byHash(plan, share, plan.ordered() ? 1 : count).get(0);
        List<String> lines = new ArrayList<>();
        lines.add("size: " + Units.size(plan.size().bytes()) + ", about "
                + plan.size().rows() + " rows");
        lines.add("key: "
                + (plan.layout().keyless()
                        ? "none"
                        : String.join(", ", plan.layout().key())));
        lines.add("columns: " + String.join(", ", plan.layout().columns()));
        lines.add("method: " + SliceScanner.method(slice) + "; blocks go by "
                + (plan.ordered() ? "key range" : "hash of the key"));
        lines.add("slices: " + count
                + (count == 1
                        ? ""
                        : ", each about "
                                + Units.time(Duration.ofSeconds(
                                        plan.size().bytes() / share.count() / count / Slice.rate(plan.runSettings())))
                                + " at " + Units.size(Slice.rate(plan.runSettings()))
                                + "/s; at worst each reads the heap again, "
                                + Units.size(count * plan.size().heapBytes()) + " in all"));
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
            lines.add(side + ": " + SliceScanner.sql(slice, side));
        }
        return lines;
    }
}

package io.pgcmp.internal.cutover;

import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.text.Units;
import io.pgcmp.internal.watch.WatchProof;
import io.pgcmp.model.Finding;
import io.pgcmp.model.WatchStatus.UnprovenTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Tells, in a rehearsal, what the final check will have to read inside the write freeze. */
final class FinalCheckCost {
    private FinalCheckCost() {}

    static List<Finding> warnings(ComparisonRun comparison, Optional<Path> state) {
        List<TablePlan> plans = comparison.comparisonPlan().plans();
        List<UnprovenTable> unproven = state.map(directory -> WatchProof.preview(comparison, directory))
                .orElseGet(() -> plans.stream()
                        .map(plan -> new UnprovenTable(plan.name(), "no watcher is given"))
                        .toList());
        if (unproven.isEmpty()) {
            return List.of();
        }
        Set<String> names = unproven.stream().map(UnprovenTable::table).collect(Collectors.toSet());
        long bytes = plans.stream()
                .filter(plan -> names.contains(plan.name()))
                .mapToLong(plan -> plan.size().bytes())
                .sum();
        long rate = comparison.context().settings().expectedRate() * comparison.jobs();
        String detail = "the final check will read " + Counted.of(names.size(), "table") + ", " + Units.size(bytes)
                + " on each side: about " + Units.time(Duration.ofSeconds(1 + bytes / rate)) + " at " + Units.size(rate)
                + "/s";
        boolean oneReason = names.size() == plans.size()
                && unproven.stream().map(UnprovenTable::reason).distinct().count() == 1;

        List<Finding> findings = new ArrayList<>();
        String database = comparison.comparisonPlan().servers().side1().database();
        String remedy = state.isPresent()
                ? null
                : "If that is too long for the freeze, run pgcmp watch --state DIR beforehand, and give cutover the same --state.";
        detail += oneReason ? ", because " + unproven.get(0).reason() : "";
        findings.add(Finding.warning(Finding.ObjectKind.DATABASE, database, detail, remedy));
        if (!oneReason) {
            for (UnprovenTable table : unproven) {
                String why = "the final check will read it in full, because " + table.reason();
                findings.add(Finding.warning(Finding.ObjectKind.TABLE, table.table(), why, null));
            }
        }
        return findings;
    }
}

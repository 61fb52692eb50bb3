package io.pgcmp.internal.cutover;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.check.CatalogChecks;
import io.pgcmp.internal.cutover.CheckLog.Checked;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.internal.watch.WatchProof;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The checks of what the two sides hold, once side 2 has applied everything. Used once. */
final class ContentChecks {
    private final ComparisonRun comparison;
    private final CutoverSettings settings;
    private final CutoverScope scope;
    private final CheckLog log;
    private final Map<String, TableResult> tables = new TreeMap<>();
    private Optional<WatchProof> proof = Optional.empty();

    ContentChecks(ComparisonRun comparison, CutoverSettings settings, CutoverScope scope, CheckLog log) {
        this.comparison = comparison;
        this.settings = settings;
        this.scope = scope;
        this.log = log;
    }

    List<TableResult> tables() {
        return List.copyOf(tables.values());
    }

    Optional<WatchProof> proof() {
        return proof;
    }

    Checked rows() {
        proof = settings.state().map(directory -> WatchProof.take(comparison, directory));
        List<Finding> findings = new ArrayList<>();
        for (TableResult table :
                proof.map(WatchProof::compare).orElseGet(comparison::find).tables()) {
            findings.addAll(keep(table));
            Counts counts = table.counts();
            String name = table.table();
            if (counts.confirmed() > 0) {
                String detail = "it differs in " + Counted.of(counts.confirmed(), "row");
                findings.add(Finding.blocker(ObjectKind.TABLE, name, detail, settings.repairRows(name)));
            } else if (counts.unsettled() > 0) {
                String detail = Counted.of(counts.unsettled(), "row") + " did not settle";
                findings.add(Finding.undecided(ObjectKind.TABLE, name, detail, "Run again once nothing writes to it."));
            }
        }
        return new Checked(describeRows(), findings);
    }

    /** Adds to the check of the rows. */
    Checked largeObjects() {
        Pair<LargeObjects> sides = LargeObjects.read(comparison.retry(), settings.sessions());
        List<Finding> findings = new ArrayList<>(LargeObjects.findings(sides, scope.roles()));
        if (!LargeObjects.areComparable(sides)) {
            return new Checked(describeRows(), findings);
        }
        Pair<ServerFacts> servers = scope.plan().servers();
        Result compared = comparison.find(
                comparison.retry().with("the catalogs", sessions -> settings.planLargeObjects(sessions, servers)));
        compared.tables().forEach(table -> findings.addAll(keep(table)));
        findings.addAll(compared.catalogFindings());
        return new Checked(describeRows() + ", and so is every large object", findings);
    }

    private String describeRows() {
        int planned = comparison.comparisonPlan().plans().size();
        String read = proof.map(each -> " (" + (planned - each.unproven().size()) + " proven by the watcher)")
                .orElse("");
        return "every row of " + Counted.of(planned, "table") + " is equal" + read;
    }

    /** A table that could not be compared leaves the cut-over undecided. It is no failure of the whole run. */
    private List<Finding> keep(TableResult table) {
        if (table.error() == null && table.method() != null) {
            tables.put(table.table(), table);
            return table.findings();
        }
        List<Finding> known = log.about(table.table());
        if (!known.isEmpty()) {
            return known;
        }
        return table.error() == null ? table.findings() : List.of(ReadabilityCheck.notCompared(table));
    }

    Checked sequences() {
        ReadabilityCheck readability = new ReadabilityCheck(scope);
        Set<TableName> readable = scope.sequences().stream()
                .filter(readability::checkBoth)
                .map(ScopedRelation::name)
                .collect(Collectors.toSet());
        List<Finding> findings = new ArrayList<>(readability.findings());
        if (!readable.isEmpty()) {
            CatalogChecks checks =
                    new CatalogChecks(scope.plan(), comparison.context().settings(), comparison.retry()::with);
            CatalogChecks.CatalogReport report = checks.sequences(readable);
            report.tables().forEach(this::keep);
            String remedy = settings.repair("--sequences");
            for (Finding each : report.findings()) {
                findings.add(new Finding(each.kind(), each.object(), each.severity(), each.detail(), remedy));
            }
        }
        return new Checked(Counted.of(readable.size(), "sequence") + " ahead or level", findings);
    }

    /** As the catalogs were read earlier. A refresh since then is DDL, which the end of the freeze notices. */
    Checked materializedViews() {
        List<ScopedRelation> populated = scope.populatedViews();
        List<Finding> findings = new ArrayList<>();
        for (ScopedRelation view : populated) {
            ScopedRelation other = scope.onSide2(view).orElse(null);
            if (other != null && !other.populated()) {
                String detail = "it is not populated on side 2, so a query on it fails";
                String remedy = "REFRESH MATERIALIZED VIEW " + other.name().sql();
                findings.add(Finding.blocker(
                        ObjectKind.MATERIALIZED_VIEW, view.name().toString(), detail, remedy));
            }
        }
        return new Checked(Counted.of(populated.size(), "materialized view") + " populated", findings);
    }
}

package io.pgcmp.internal.cutover;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.replication.PublicationEntry;
import io.pgcmp.internal.replication.ReplicationTopology;
import io.pgcmp.internal.replication.Subscription;
import io.pgcmp.internal.replication.TableReplication;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Whether every table of side 1 is replicated whole. */
final class CoverageCheck {
    private final ComparisonPlan plan;
    private final CutoverScope scope;
    private final PublicationRemedies remedies;
    private final List<Finding> findings = new ArrayList<>();

    CoverageCheck(CutoverScope scope, PublicationRemedies remedies) {
        plan = scope.plan();
        this.scope = scope;
        this.remedies = remedies;
    }

    List<Finding> run() {
        scope.tables(Side.ONE).forEach(this::checkPublished);
        plan.plans().forEach(this::checkWhole);
        return findings;
    }

    private void checkPublished(ScopedRelation table) {
        List<PublicationEntry> entries = scope.asPlanned(Side.ONE, table)
                .map(plan.topology()::ownEntries)
                .orElse(List.of());
        Optional<Subscription> unnamed = entries.isEmpty() ? unnamedSubscription(table) : Optional.empty();
        String name = table.name().toString();
        // An unlogged partition is not sent, even where its root is published.
        if (table.unlogged()) {
            add(
                    name,
                    "the table is unlogged, so its rows are not replicated",
                    remedies.publish(table, !entries.isEmpty()));
        } else if (unnamed.isPresent()) {
            String remedy = "Add --subscription "
                    + RemedyText.word(Sql.name(unnamed.get().name()));
            add(name, "the table is in " + unnamed.get() + ", which was not named", remedy);
        } else if (entries.isEmpty()) {
            add(
                    name,
                    "the table is not published to side 2, so its rows are not replicated",
                    remedies.publish(table, false));
        } else if (!table.identified() && entries.stream().anyMatch(CoverageCheck::needsIdentity)) {
            add(
                    name,
                    "the table has no replica identity, so side 1 refuses its updates and deletes",
                    remedies.identify(table));
        }
    }

    /** To publish such a table again would bring each of its rows twice. */
    private Optional<Subscription> unnamedSubscription(ScopedRelation table) {
        ReplicationTopology topology = plan.topology();
        return scope.asPlanned(Side.ONE, table).stream()
                .flatMap(relation -> topology.of(Pair.of(side -> relation), false).subscriptions().stream())
                .filter(each -> topology.namedSubscriptions().stream().noneMatch(named -> named.id() == each.id()))
                .findFirst();
    }

    private static boolean needsIdentity(PublicationEntry entry) {
        return !entry.leftOut().containsAll(List.of("updates", "deletes"));
    }

    private void checkWhole(TablePlan table) {
        TableReplication replication = table.replication();
        List<PublicationEntry> entries = replication.entries();
        String name = table.name();
        if (!replication.rowFilter().isEmpty()) {
            add(name, "a row filter leaves rows out: " + replication.rowFilter(), remedies.lift(replication, name));
        }
        List<String> unsent = table.tables().side1().columns().stream()
                .filter(column -> !column.generated()
                        && !replication.sends(column, plan.servers().side1().majorVersion()))
                .map(Column::name)
                .toList();
        if (!unsent.isEmpty()) {
            add(name, "a column list leaves out " + String.join(", ", unsent), remedies.lift(replication, name));
        }
        List<String> changes = TableReplication.leftOut(entries);
        if (!changes.isEmpty()) {
            add(
                    name,
                    "its " + String.join(" and ", changes) + " are not published",
                    remedies.publishEveryChange(entries));
        }
    }

    private void add(String table, String detail, String remedy) {
        findings.add(Finding.blocker(Finding.ObjectKind.REPLICATION, table, detail, remedy));
    }
}

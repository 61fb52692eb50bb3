package io.pgcmp.internal.check;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.plan.SelectionSettings;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.text.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;

/** Says which of side 1's sequences go with the selected tables. */
final class SequenceSelection {
    private final BiPredicate<TableName, List<String>> covers;
    private final Set<String> tableOids = new HashSet<>();

    /** Just these. */
    SequenceSelection(Set<TableName> names) {
        covers = (name, usedBy) -> names.contains(name);
    }

    SequenceSelection(SelectionSettings selection, List<TablePlan> plans) {
        // A publication lists no sequences, so the schemas of its tables stand in. It may list a table as its
        // partitions.
        Set<String> publishedSchemas = new HashSet<>();
        for (TablePlan plan : plans) {
            Relation table = plan.tables().side1().relation();
            tableOids.add(Long.toString(table.oid()));
            if (selection.namesPublications()) {
                publishedSchemas.add(table.name().schema());
                table.ancestors().forEach(parent -> publishedSchemas.add(parent.schema()));
            }
        }
        covers = (name, usedBy) -> selection.excludedTables().stream()
                        .noneMatch(pattern -> pattern.matches(name.schema(), name.name()))
                && (selection.all()
                        || !selection.selectsTables()
                        || selection.schemas().stream().anyMatch(pattern -> pattern.matchesSchema(name.schema()))
                        || publishedSchemas.contains(name.schema())
                        || selectsAny(usedBy));
    }

    /** Whether the sequence is selected, by its schema or through the OIDs of the tables that use it. */
    boolean covers(TableName name, List<String> usedBy) {
        return covers.test(name, usedBy);
    }

    boolean selectsAny(List<String> usedBy) {
        return usedBy.stream().anyMatch(tableOids::contains);
    }
}

package io.pgcmp.internal.check;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.plan.SelectionSettings;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.text.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Says which of side 1's sequences go with the selected tables. */
final class SequenceSelection {
    private final SelectionSettings selection;
    private final Set<String> tableOids = new HashSet<>();

    /** A publication lists no sequences, so the schemas of its tables stand in. It may list a table as its partitions. */
    private final Set<String> publishedSchemas = new HashSet<>();

    SequenceSelection(SelectionSettings selection, List<TablePlan> plans) {
        this.selection = selection;
        for (TablePlan plan : plans) {
            Relation table = plan.tables().side1().relation();
            tableOids.add(Long.toString(table.oid()));
            if (selection.namesPublications()) {
                publishedSchemas.add(table.name().schema());
                table.ancestors().forEach(parent -> publishedSchemas.add(parent.schema()));
            }
        }
    }

    /** Whether the sequence is selected, by its schema or through the OIDs of the tables that use it. */
    boolean covers(TableName name, List<String> usedBy) {
        return selection.excludedTables().stream().noneMatch(pattern -> pattern.matches(name.schema(), name.name()))
                && (selection.all()
                        || !selection.selectsTables()
                        || selection.schemas().stream().anyMatch(pattern -> pattern.matchesSchema(name.schema()))
                        || publishedSchemas.contains(name.schema())
                        || selectsAny(usedBy));
    }

    boolean selectsAny(List<String> usedBy) {
        return usedBy.stream().anyMatch(tableOids::contains);
    }
}

package io.pgcmp.internal.check;

import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.plan.SelectionSettings;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.text.TableName;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Says which of side 1's sequences are compared.
 *
 * @param covers tests a sequence's name, and the OIDs of the tables that use it
 * @param tableOids those of the selected tables
 */
record SequenceSelection(BiPredicate<TableName, List<String>> covers, Set<String> tableOids) {
    /** Those that go with the selected tables and schemas. */
    static SequenceSelection of(SelectionSettings selection, List<TablePlan> plans) {
        Set<String> tableOids = new HashSet<>();
        // A publication lists no sequences, so the schemas of its tables, and of their parents, stand in.
        Set<String> publishedSchemas = new HashSet<>();
        for (TablePlan plan : plans) {
            Relation table = plan.tables().side1().relation();
            tableOids.add(Long.toString(table.oid()));
            if (selection.namesPublications()) {
                publishedSchemas.add(table.name().schema());
                table.ancestors().forEach(parent -> publishedSchemas.add(parent.schema()));
            }
        }
        BiPredicate<TableName, List<String>> covers = (name, usedBy) -> selection.excludedTables().stream()
                        .noneMatch(pattern -> pattern.matches(name.schema(), name.name()))
                && (selection.all()
                        || !selection.selectsTables()
                        || selection.schemas().stream().anyMatch(pattern -> pattern.matchesSchema(name.schema()))
                        || publishedSchemas.contains(name.schema())
                        || !Collections.disjoint(tableOids, usedBy));
        return new SequenceSelection(covers, tableOids);
    }

    boolean selectsAny(List<String> usedBy) {
        return !Collections.disjoint(tableOids, usedBy);
    }
}

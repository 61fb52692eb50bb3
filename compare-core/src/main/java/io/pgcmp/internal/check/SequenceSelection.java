package io.pgcmp.internal.check;

import io.pgcmp.internal.plan.SelectionSettings;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.NamePattern;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Says which of side 1's sequences go with the selected tables. */
final class SequenceSelection {
    private final Request request;
    private final List<NamePattern> schemas;
    private final List<NamePattern> excluded;
    private final Set<String> tableOids = new HashSet<>();

    /** A publication lists no sequences, so the schemas of its tables stand in. */
    private final Set<String> publishedSchemas = new HashSet<>();

    SequenceSelection(Request request, List<TablePlan> plans) {
        this.request = request;
        schemas = request.all(Options.SCHEMA);
        excluded = request.all(Options.EXCLUDE_TABLE);
        for (TablePlan plan : plans) {
            tableOids.add(Long.toString(plan.tables().side1().relation().oid()));
            if (request.has(Options.PUBLICATION) || request.has(Options.SUBSCRIPTION)) {
                publishedSchemas.add(plan.tables().side1().name().schema());
            }
        }
    }

    /** Whether the request takes the sequence, by its schema or through the OIDs of the tables that use it. */
    boolean covers(TableName name, List<String> users) {
        return excluded.stream().noneMatch(pattern -> pattern.matches(name.schema(), name.name()))
                && (request.get(Options.ALL)
                        || !SelectionSettings.of(request).selectsTables()
                        || schemas.stream().anyMatch(pattern -> pattern.matchesSchema(name.schema()))
                        || publishedSchemas.contains(name.schema())
                        || selectsAny(users));
    }

    boolean selectsAny(List<String> users) {
        return users.stream().anyMatch(tableOids::contains);
    }
}

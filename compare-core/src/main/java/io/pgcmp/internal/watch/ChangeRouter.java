package io.pgcmp.internal.watch;

import io.pgcmp.internal.replication.ChangeStream;
import io.pgcmp.internal.replication.DecodedChange;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Hands one side's changes to the tables whose rows they concern. One thread uses it at a time. */
final class ChangeRouter implements ChangeStream.ChangeHandler {

    /** {@code showsOldKey} is whether the relation's replica identity holds all the key's columns. */
    private record KeyRoute(WatchedTable table, List<String> key, boolean showsOldKey) {}

    private final Side side;
    private final Map<TableName, List<KeyRoute>> routes = new HashMap<>();
    private final Set<WatchedTable> written = new HashSet<>();

    ChangeRouter(Side side) {
        this.side = side;
    }

    /**
     * Routes the changes of the table's relations, by the names that they have now. If DDL makes that wrong for the
     * next generation, that generation also sees the DDL, and has the table compared in full.
     */
    void add(WatchedTable table, StoredTable stored) {
        List<String> key = StreamedKeys.columns(table.plan(), side);
        for (StoredTable.StoredRelation relation : stored.relations()) {
            routes.computeIfAbsent(relation.name(), name -> new ArrayList<>())
                    .add(new KeyRoute(table, key, relation.identity().containsAll(key)));
        }
    }

    @Override
    public void change(DecodedChange change) {
        for (TableName name : change.tables()) {
            for (KeyRoute route : routes.getOrDefault(name, List.of())) {
                written.add(route.table);
                route(change, route);
            }
        }
    }

    private void route(DecodedChange change, KeyRoute route) {
        if (change.action() == DecodedChange.ChangeAction.TRUNCATE) {
            route.table.invalidate("it was truncated on " + side);
        } else if (change.action() != DecodedChange.ChangeAction.INSERT && !route.showsOldKey) {
            route.table.invalidate(
                    "rows were updated or deleted on " + side + ", where its replica identity does not hold the key");
        } else {
            List<TextTuple> keys = change.keys(route.key);
            keys.forEach(key -> route.table.changed(side, key));
            if (keys.isEmpty()) {
                route.table.invalidate("a change on " + side + " did not show its key");
            }
        }
    }

    @Override
    public void commit(long endLsn) {
        written.forEach(table -> table.committed(side, endLsn));
        written.clear();
    }
}

package io.pgcmp.internal.replication;

import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Finding;
import java.util.ArrayList;
import java.util.List;

/**
 * What one subscription has to do with one table.
 *
 * @param tied whether it takes the table from the table that this is compared with, on the other side
 * @param entries what the other side's publications of the subscription's names say of the table. Unless it is tied,
 *     they may only be namesakes of those that it takes
 * @param written the names under which it writes rows of the table
 * @param unsubscribed the table or those of its partitions that are published, and that the subscription does not list
 * @param copying those whose first copy has not finished
 * @param unpublished those that it lists, and that are not published
 * @param complete whether every partition or child of the other side's table is published to it
 * @param route how its changes get into the table
 * @param enabled as it was when the catalogs were read
 * @param running whether its worker then had an open stream
 */
public record TableSubscription(
        Subscription subscription,
        boolean tied,
        List<PublicationEntry> entries,
        List<TableName> written,
        List<TableName> unsubscribed,
        List<TableName> copying,
        List<TableName> unpublished,
        boolean complete,
        ArrivalRoute route,
        boolean enabled,
        boolean running) {

    /** How a subscription's changes get into a table. */
    public enum ArrivalRoute {
        /** Under the table's own name, or those of its partitions. */
        DIRECT,
        /** Through a partitioned table above it, which may route rows here that the other side keeps elsewhere. */
        THROUGH_ROOT,
        /** Not at all: it is not subscribed, or its rows are sent under the name of a root that routes none here. */
        DIVERTED,
        /** Perhaps through another table: this one is a view, or a replica trigger may write to it. */
        INDIRECT
    }

    /** Whether a first copy is still to come, which fails on the rows that it finds, or doubles them. */
    public boolean awaitsCopy() {
        return !unsubscribed.isEmpty() || !copying.isEmpty();
    }

    /** Why not all of the table is being replicated; empty if all is. */
    public List<Finding> gaps() {
        List<Finding> gaps = new ArrayList<>();
        if (!unsubscribed.isEmpty()) {
            String refresh = "Run ALTER SUBSCRIPTION " + Sql.name(subscription.name()) + " REFRESH PUBLICATION."
                    + " If side 2 has rows of a table that it would copy, add WITH (copy_data = false), and repair.";
            gaps.add(gap(unsubscribed, list(unsubscribed) + " is published, but not in " + subscription, refresh));
        }
        if (!copying.isEmpty()) {
            String detail = subscription + " has not finished its first copy of " + list(copying);
            gaps.add(gap(copying, detail, "If that lasts, see the subscriber's log."));
        }
        if (!unpublished.isEmpty()) {
            String detail = list(unpublished) + " is in " + subscription + ", but in none of its publications";
            gaps.add(gap(unpublished, detail, "Publish it on side 1 again, or refresh the subscription to let it go."));
        }
        return gaps;
    }

    private static Finding gap(List<TableName> tables, String detail, String remedy) {
        return Finding.blocker(Finding.ObjectKind.REPLICATION, tables.get(0).toString(), detail, remedy);
    }

    private static String list(List<TableName> tables) {
        return tables.get(0) + (tables.size() == 1 ? "" : " (and " + (tables.size() - 1) + " more)");
    }
}

package io.pgcmp.internal.cutover;

import io.pgcmp.internal.replication.PublicationEntry;
import io.pgcmp.internal.replication.PublicationNames.Engine;
import io.pgcmp.internal.replication.ReplicationHealth;
import io.pgcmp.internal.replication.Subscription;
import io.pgcmp.internal.replication.TableReplication;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * The statements that have a table replicated whole, by the first of the named subscriptions.
 *
 * @param copies whether a first copy is safe for every table that is not subscribed yet. One refresh takes all that are
 *     published by then, so the remedies must agree on this
 */
record PublicationRemedies(ReplicationHealth health, CutoverScope scope, CutoverSettings settings, boolean copies) {

    /**
     * A published table without a replica identity refuses the application's updates, so it is given one first. A first
     * copy would fail on rows that side 2 already has, or double them, so there a repair takes its place.
     *
     * @param listed whether a publication lists a table above it
     */
    String publish(ScopedRelation table, boolean listed) {
        Subscription subscription = health.subscriptions().get(0).subscription();
        List<String> publications = subscription.publications().names();
        boolean copy = copies && !scope.isSubscribed(table);
        Pair<List<String>> steps = Pair.of(side -> new ArrayList<>());
        if (!table.identified()) {
            alter(table, identity(table), steps);
        }
        if (table.unlogged()) {
            alter(table, "SET LOGGED", steps);
        }
        String remedy;
        if (subscription.isNative()) {
            if (!listed && Collections.disjoint(publications, health.forAllTables())) {
                String publication = Sql.name(publications.get(0));
                steps.side1()
                        .add("ALTER PUBLICATION " + publication + " ADD TABLE ONLY "
                                + table.name().sql());
            }
            steps.side2().add(refresh(subscription));
            remedy = widening(table, join(steps));
        } else {
            String add = addToSet(publications.get(0), table.name(), copy);
            steps.side1().add(add);
            // pglogical does not take REPLICA IDENTITY FULL.
            remedy = table.keyed()
                    ? widening(table, join(steps))
                    : RemedyText.after("Give it a primary key on both sides", Side.ONE, add);
        }
        return copy && !listed
                ? remedy
                : RemedyText.then(remedy, settings.repairRows(table.name().toString()));
    }

    /** For a table that is published already. */
    String subscribe(Subscription subscription, String table) {
        return copies ? refresh(subscription) : RemedyText.then(refresh(subscription), settings.repairRows(table));
    }

    private String refresh(Subscription subscription) {
        return "ALTER SUBSCRIPTION " + Sql.name(subscription.name()) + " REFRESH PUBLICATION"
                + (copies ? "" : " WITH (copy_data = false)");
    }

    String identify(ScopedRelation table) {
        Pair<List<String>> steps = Pair.of(side -> new ArrayList<>());
        alter(table, identity(table), steps);
        return RemedyText.provided(identityConditions(table), join(steps));
    }

    /** In one transaction, so that no change falls between. The rows that were left out are not copied by it. */
    String lift(TableReplication replication, String table) {
        if (replication.subscriptions().size() > 1) {
            return RemedyText.then(
                    "Have one subscription alone carry all of it, since two would bring each row twice",
                    settings.repairRows(table));
        }
        StringJoiner sql = new StringJoiner("; ", "BEGIN; ", "; COMMIT");
        for (PublicationEntry entry : replication.entries()) {
            String name = entry.table().sql();
            if (entry.restricted() && entry.engine() == Engine.NATIVE) {
                String alter = "ALTER PUBLICATION " + Sql.name(entry.publication());
                sql.add(alter + " DROP TABLE ONLY " + name).add(alter + " ADD TABLE ONLY " + name);
            } else if (entry.restricted()) {
                sql.add(removeFromSet(entry)).add(addToSet(entry.publication(), entry.table(), false));
            }
        }
        return RemedyText.then(
                RemedyText.provided(sharingConditions(), RemedyText.on(Side.ONE, sql.toString())),
                settings.repairRows(table));
    }

    String publishEveryChange(List<PublicationEntry> entries) {
        PublicationEntry entry = entries.stream()
                .filter(each -> !each.leftOut().isEmpty())
                .findFirst()
                .orElse(entries.get(0));
        String sql = entry.engine() == Engine.NATIVE
                ? "ALTER PUBLICATION " + Sql.name(entry.publication())
                        + " SET (publish = 'insert, update, delete, truncate')"
                : "SELECT pglogical.alter_replication_set(" + Sql.literal(entry.publication())
                        + ", true, true, true, true)";
        Stream<String> identified =
                Stream.of("all tables of " + Sql.name(entry.publication()) + " have a replica identity");
        return RemedyText.provided(Stream.concat(identified, sharingConditions()), RemedyText.on(Side.ONE, sql));
    }

    private String widening(ScopedRelation table, String remedy) {
        return RemedyText.provided(Stream.concat(identityConditions(table), sharingConditions()), remedy);
    }

    /** Another subscriber stops at a table or a column that it lacks. Side 1 does not show what a slot's reader takes. */
    private Stream<String> sharingConditions() {
        return health.otherSlots().isEmpty()
                ? Stream.empty()
                : Stream.of("no other subscriber of side 1 takes the same publication");
    }

    /** Under REPLICA IDENTITY FULL side 2 compares every column to find a row, and stops at one that it cannot compare. */
    private static Stream<String> identityConditions(ScopedRelation table) {
        return table.identified() || table.keyed()
                ? Stream.empty()
                : Stream.of(
                        "no column is of a type without equality, such as json, xml or point (else add a primary key instead)");
    }

    private static String identity(ScopedRelation table) {
        return "REPLICA IDENTITY " + (table.keyed() ? "DEFAULT" : "FULL");
    }

    /** On both sides, so that their definitions stay the same. */
    private void alter(ScopedRelation table, String action, Pair<List<String>> steps) {
        steps.side1().add("ALTER TABLE " + table.name().sql() + " " + action);
        scope.onSide2(table)
                .ifPresent(
                        other -> steps.side2().add("ALTER TABLE " + other.name().sql() + " " + action));
    }

    private static String join(Pair<List<String>> steps) {
        Pair<String> sql = steps.map(side -> String.join("; ", side));
        return sql.side2().isEmpty()
                ? RemedyText.on(Side.ONE, sql.side1())
                : RemedyText.onBoth(sql.side1(), sql.side2());
    }

    private static String addToSet(String set, TableName table, boolean copy) {
        return "SELECT pglogical.replication_set_add_table(" + Sql.literal(set) + ", " + Sql.literal(table.sql()) + ", "
                + copy + ")";
    }

    private static String removeFromSet(PublicationEntry entry) {
        return "SELECT pglogical.replication_set_remove_table(" + Sql.literal(entry.publication()) + ", "
                + Sql.literal(entry.table().sql()) + ")";
    }
}

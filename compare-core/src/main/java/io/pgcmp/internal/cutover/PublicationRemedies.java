package io.pgcmp.internal.cutover;

import io.pgcmp.internal.replication.PublicationEntry;
import io.pgcmp.internal.replication.PublicationNames.Engine;
import io.pgcmp.internal.replication.ReplicationHealth;
import io.pgcmp.internal.replication.Subscription;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Predicate;

/**
 * The statements that have a table replicated whole, by the first of the named subscriptions.
 *
 * @param filled whether a table of side 2 may hold rows
 */
record PublicationRemedies(
        ReplicationHealth health, CutoverScope scope, CutoverSettings settings, Predicate<ScopedRelation> filled) {

    /**
     * A published table without a replica identity refuses the application's updates, so it is given one first. A first
     * copy would fail on rows that side 2 already has, or double them, so there a repair takes its place.
     *
     * @param listed whether a publication lists a table above it
     */
    String publish(ScopedRelation table, boolean listed) {
        Subscription subscription = health.subscriptions().get(0).subscription();
        List<String> publications = subscription.publications().names();
        boolean copy = scope.onSide2(table).filter(filled).isEmpty();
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
            String refresh = "ALTER SUBSCRIPTION " + Sql.name(subscription.name()) + " REFRESH PUBLICATION";
            steps.side2().add(copy ? refresh : refresh + " WITH (copy_data = false)");
            remedy = join(steps);
        } else {
            String add = addToSet(publications.get(0), table.name(), copy);
            steps.side1().add(add);
            // pglogical does not take REPLICA IDENTITY FULL.
            remedy = table.keyed()
                    ? join(steps)
                    : RemedyText.after("Give it a primary key on both sides", Side.ONE, add);
        }
        return copy && !listed
                ? remedy
                : RemedyText.then(remedy, settings.repairRows(table.name().toString()));
    }

    String identify(ScopedRelation table) {
        Pair<List<String>> steps = Pair.of(side -> new ArrayList<>());
        alter(table, identity(table), steps);
        return join(steps);
    }

    /** In one transaction, so that no change falls between. The rows that were left out are not copied by it. */
    String lift(List<PublicationEntry> entries, String table) {
        StringJoiner sql = new StringJoiner("; ", "BEGIN; ", "; COMMIT");
        for (PublicationEntry entry : entries) {
            String name = entry.table().sql();
            if (entry.restricted() && entry.engine() == Engine.NATIVE) {
                String alter = "ALTER PUBLICATION " + Sql.name(entry.publication());
                sql.add(alter + " DROP TABLE ONLY " + name).add(alter + " ADD TABLE ONLY " + name);
            } else if (entry.restricted()) {
                sql.add(removeFromSet(entry)).add(addToSet(entry.publication(), entry.table(), false));
            }
        }
        return RemedyText.then(RemedyText.on(Side.ONE, sql.toString()), settings.repairRows(table));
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
        return RemedyText.after(
                "See that all tables of " + Sql.name(entry.publication()) + " have a replica identity", Side.ONE, sql);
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

package io.pgcmp.internal.replication;

import io.pgcmp.internal.replication.PublicationNames.Engine;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the publications and replication sets of one database send. */
final class PublishedTables {

    /** The kinds of change. */
    static final List<String> CHANGES = List.of("inserts", "updates", "deletes", "truncates");

    /** Column lists and row filters came with 15. */
    private static final String RESTRICTIONS = """
            t.attnames::text[], t.rowfilter, t.rowfilter IS NOT NULL OR (p.oid, t.tablename) IN (
                SELECT prpubid, relname FROM pg_publication_rel JOIN pg_class c ON c.oid = prrelid
                WHERE prattrs IS NOT NULL) AS restricted""";

    private static final String ENTRIES = """
            SELECT t.pubname, t.schemaname, t.tablename, %s,
                   pubinsert AS inserts, pubupdate AS updates, pubdelete AS deletes, pubtruncate AS truncates
            FROM pg_publication_tables t JOIN pg_publication p USING (pubname) WHERE t.pubname = ANY (%s::name[])""";

    private final Map<TableName, List<PublicationEntry>> entries = new HashMap<>();

    /** Reads in the session's open transaction. */
    PublishedTables(Session session, ReplicationCatalog catalog) {
        for (PublicationNames offered : catalog.publications()) {
            if (!offered.names().isEmpty()) {
                session.query(query(session.majorVersion(), offered)).forEach(row -> add(offered.engine(), row));
            }
        }
    }

    private static String query(int majorVersion, PublicationNames offered) {
        String names = Sql.array(offered.names());
        String none = "NULL::text[] AS attnames, NULL AS rowfilter, false AS restricted";
        return offered.engine() == Engine.PGLOGICAL
                ? PglogicalCatalog.ENTRIES.formatted(names)
                : ENTRIES.formatted(majorVersion >= 15 ? RESTRICTIONS : none, names);
    }

    private void add(Engine engine, ResultRow row) {
        TableName table = new TableName(row.text("schemaname"), row.text("tablename"));
        entries.computeIfAbsent(table, name -> new ArrayList<>())
                .add(new PublicationEntry(
                        engine,
                        row.text("pubname"),
                        table,
                        row.list("attnames").isEmpty() ? null : row.list("attnames"),
                        row.optional("rowfilter"),
                        row.flag("restricted"),
                        CHANGES.stream().filter(change -> !row.flag(change)).toList()));
    }

    Set<TableName> tables() {
        return entries.keySet();
    }

    /** What any publication says of the table. */
    List<PublicationEntry> entries(TableName table) {
        return entries.getOrDefault(table, List.of());
    }

    /** What a subscriber of these publications is sent of the table. */
    List<PublicationEntry> entries(TableName table, PublicationNames publications) {
        List<PublicationEntry> found = entries(table).stream()
                .filter(entry -> entry.engine() == publications.engine()
                        && publications.names().contains(entry.publication()))
                .toList();
        return publications.engine() == Engine.PGLOGICAL && found.size() > 1
                ? List.of(PglogicalCatalog.combine(found))
                : found;
    }
}

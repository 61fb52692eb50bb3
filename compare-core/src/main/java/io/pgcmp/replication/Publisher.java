package io.pgcmp.replication;

import io.pgcmp.connect.Fields;
import io.pgcmp.connect.Session;
import io.pgcmp.model.Sql;
import io.pgcmp.model.TableName;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The publications and logical slots of a database, by name. */
public record Publisher(List<String> publications, List<String> slots) {
    /**
     * One table as one publication sends it.
     *
     * @param columns null where all that are not generated are sent
     * @param rowFilter null where all rows are sent
     * @param restricted whether it has a row filter or a column list
     * @param leftOut the kinds of change that the publication does not send, such as {@code deletes}
     */
    public record Entry(
            String publication,
            TableName table,
            @Nullable List<String> columns,
            @Nullable String rowFilter,
            boolean restricted,
            List<String> leftOut) {}

    private static final String NAMES = """
            SELECT ARRAY(SELECT pubname::text FROM pg_publication) AS publications,
                   ARRAY(SELECT slot_name::text FROM pg_replication_slots WHERE database = current_database()) AS slots""";

    /** Column lists and row filters came with 15. */
    private static final String RESTRICTIONS = """
            t.attnames::text[], t.rowfilter, t.rowfilter IS NOT NULL OR (p.oid, t.tablename) IN (
              SELECT prpubid, relname FROM pg_publication_rel JOIN pg_class c ON c.oid = prrelid
              WHERE prattrs IS NOT NULL) AS restricted""";

    private static final String ENTRIES = """
            SELECT t.pubname, t.schemaname, t.tablename, %s,
                   array_remove(ARRAY[CASE WHEN NOT pubinsert THEN 'inserts' END, CASE WHEN NOT pubupdate THEN 'updates' END,
                                      CASE WHEN NOT pubdelete THEN 'deletes' END, CASE WHEN NOT pubtruncate THEN 'truncates' END],
                                NULL) AS left_out
            FROM pg_publication_tables t JOIN pg_publication p USING (pubname) WHERE t.pubname = ANY (%s::name[])""";

    public static Publisher read(Session session) {
        Fields row = session.one(NAMES);
        return new Publisher(row.list("publications"), row.list("slots"));
    }

    public static List<Entry> entries(Session session, Collection<String> publications) {
        if (publications.isEmpty()) {
            return List.of();
        }
        boolean lists = session.majorVersion() >= 15;
        String restrictions = lists ? RESTRICTIONS : "NULL AS rowfilter, false AS restricted";
        return session.query(ENTRIES.formatted(restrictions, Sql.array(publications))).stream()
                .map(row -> new Entry(
                        row.text("pubname"),
                        new TableName(row.text("schemaname"), row.text("tablename")),
                        lists ? row.list("attnames") : null,
                        row.optional("rowfilter"),
                        row.flag("restricted"),
                        row.list("left_out")))
                .toList();
    }
}

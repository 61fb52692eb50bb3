package io.pgcmp.internal.cutover;

import io.pgcmp.internal.run.Retry;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.List;

/**
 * The large objects of one side, which no logical replication carries.
 *
 * @param oids a checksum of their OIDs
 * @param denied how many of them the role may not read
 */
record LargeObjects(long count, String oids, long denied) {
    static final String NAME = "large objects";

    /** {@code pg_read_all_data} does not cover them, and before 18 no function tells who may read one. */
    private static final String QUERY = """
            SELECT count(*), coalesce(sum(hashoidextended(oid, 0)), 0) AS oids,
                   count(*) FILTER (WHERE NOT (pg_has_role(lomowner, 'USAGE') OR current_setting('lo_compat_privileges')::bool OR EXISTS (
                     SELECT FROM aclexplode(lomacl) WHERE privilege_type = 'SELECT'
                       AND (grantee = 0 OR pg_has_role(grantee, 'USAGE'))))) AS denied
            FROM pg_largeobject_metadata""";

    private static final String GRANT = """
            DECLARE lo oid; BEGIN FOR lo IN SELECT oid FROM pg_largeobject_metadata \
            LOOP EXECUTE format('GRANT SELECT ON LARGE OBJECT %%s TO %%I', lo, %s); END LOOP; END""";

    /** It neither removes nor shortens one that side 2 has. */
    private static final String COPY =
            "pg_dump --data-only --blobs --exclude-schema='*' \"$PGCMP_DSN1\" | psql \"$PGCMP_DSN2\"";

    /** Each takes a lock until the next commit. */
    private static final String UNLINK = """
            DO 'DECLARE lo oid; BEGIN FOR lo IN SELECT oid FROM pg_largeobject_metadata \
            LOOP PERFORM lo_unlink(lo); COMMIT; END LOOP; END'""";

    static Pair<LargeObjects> read(Retry retry, SessionSettings settings) {
        return retry.with("the large objects", sessions -> sessions.both(session -> read(session, settings)));
    }

    private static LargeObjects read(Session session, SessionSettings settings) {
        ResultRow row = session.once(settings, QUERY).get(0);
        return new LargeObjects(row.number("count"), row.text("oids"), row.number("denied"));
    }

    /** Whether their contents are to be compared, and can be. */
    static boolean areComparable(Pair<LargeObjects> sides) {
        return sides.either(side -> side.count > 0) && sides.both(side -> side.denied == 0);
    }

    /** What can be said without reading their contents. */
    static List<Finding> findings(Pair<LargeObjects> sides, Pair<String> roles) {
        List<Finding> findings = new ArrayList<>();
        String counts = "side 1 has " + sides.side1().count + " and side 2 has " + sides.side2().count;
        if (!sides.map(LargeObjects::oids).same()) {
            findings.add(Finding.blocker(
                    ObjectKind.REPLICATION,
                    NAME,
                    "large objects are not replicated, and their OIDs differ: " + counts,
                    sides.side2().count == 0
                            ? COPY
                            : RemedyText.then(
                                    RemedyText.after("See that side 2's own can go", Side.TWO, UNLINK), COPY)));
        } else if (sides.side1().count > 0) {
            findings.add(Finding.warning(
                    ObjectKind.REPLICATION,
                    NAME,
                    "large objects are not replicated, so the final check reads them all: " + counts,
                    "Copy again those that change before the switch."));
        }
        for (Side side : Side.values()) {
            if (sides.get(side).denied > 0) {
                String role = roles.get(side);
                String detail =
                        "role " + Sql.name(role) + " may not read " + sides.get(side).denied + " of them on " + side;
                String remedy = RemedyText.on(side, "DO " + Sql.literal(GRANT.formatted(Sql.literal(role))));
                findings.add(Finding.undecided(ObjectKind.REPLICATION, NAME, detail, remedy));
            }
        }
        return findings;
    }
}

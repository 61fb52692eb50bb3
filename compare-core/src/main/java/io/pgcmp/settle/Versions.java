package io.pgcmp.settle;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.pgcmp.compare.Lines;
import io.pgcmp.compare.Lookup;
import io.pgcmp.compare.Rows;
import io.pgcmp.connect.Copy;
import io.pgcmp.connect.Session;
import io.pgcmp.model.Side;
import io.pgcmp.model.Sql;
import io.pgcmp.model.Texts;
import io.pgcmp.plan.Hashes;
import io.pgcmp.plan.TablePlan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the present versions of followed rows on side 1, and looks for them on side 2. */
final class Versions {
    /**
     * {@code currtid2} steps along a row's updates to the version that is visible now, and gives back its argument if
     * there is none. Its snapshot is a little later than the query's, which may therefore not see that version yet.
     */
    private static final String LATEST = """
            SELECT found.*, pgcmp_next.tid, pgcmp_next.place
            FROM (SELECT currtid2(%s, tid) AS tid, place - 1 AS place
                  FROM unnest(%s::tid[]) WITH ORDINALITY given(tid, place) OFFSET 0) pgcmp_next
            LEFT JOIN LATERAL (SELECT %s, (%s) IS TRUE, %s AS pgcmp_hash %s
                               WHERE ctid = pgcmp_next.tid OFFSET 0) found ON true""";

    /**
     * Counts in the same snapshot, or a lost row could pass for found whenever it looks like one that side 2 has. The
     * last condition has the versions read before the scan, while they are still those of the snapshot.
     */
    private static final String WITH_COPIES = """
            WITH pgcmp_latest AS MATERIALIZED (%s)
            SELECT pgcmp_latest.*, twins.copies FROM pgcmp_latest LEFT JOIN (
              SELECT hash, count(*) AS copies FROM (SELECT %s AS hash %s) every
              WHERE hash IN (SELECT pgcmp_hash FROM pgcmp_latest) GROUP BY hash) twins ON twins.hash = pgcmp_hash
            WHERE (SELECT count(*) FROM pgcmp_latest) > 0""";

    // Where the queries' own fields stand after the row's.
    private static final int SELECTED = 0;
    private static final int TID = 2;
    private static final int PLACE = 3;
    private static final int COPIES = 4;

    private final TablePlan plan;
    private final Lookup lookup;
    private final Rows rows;

    Versions(TablePlan plan, Lookup lookup) {
        this.plan = plan;
        this.lookup = lookup;
        rows = lookup.rows();
    }

    /** Moves each trail on and adds a sighting. Removes those whose row is deleted, or no longer selected. */
    void advance(Session side1, Set<Trail> trails, int mostSightings) {
        for (List<Trail> group :
                trails.stream().collect(groupingBy(Trail::relation)).values()) {
            Copy copy = side1.copy(query(group), false);
            for (byte[] line = copy.next(); line != null; line = copy.next()) {
                Texts row = Lines.fields(line);
                Texts extra = rows.extra(row);
                Trail trail = group.get(Integer.parseInt(requireNonNull(extra.get(PLACE))));
                boolean moved = trail.moveTo(requireNonNull(extra.get(TID)));
                if ("t".equals(extra.get(SELECTED))) {
                    long copies = plan.unique() ? 1 : Long.parseLong(requireNonNull(extra.get(COPIES)));
                    trail.saw(row, new Trail.Sighting(rows.compared(row), copies), mostSightings);
                } else if (extra.get(SELECTED) != null || !moved) {
                    trails.remove(trail);
                }
            }
        }
    }

    /** For trails in one partition. An update that leaves it is replicated as a delete and an insert. */
    private String query(List<Trail> group) {
        String relation = group.get(0).relation();
        String from = "FROM ONLY " + relation + " AS " + plan.alias();
        String hash = plan.unique() ? "0" : Hashes.fresh(plan).of(plan.columns(), Side.ONE);
        String latest = LATEST.formatted(
                Sql.literal(relation),
                Sql.array(group.stream().map(Trail::tid).toList()),
                String.join(", ", plan.fields(Side.ONE)),
                Sql.and("true", plan.selected(Side.ONE)),
                hash,
                from);
        return plan.unique()
                ? latest
                : WITH_COPIES.formatted(
                        latest, hash, from + Sql.where(plan.belongs().side1()));
    }

    /** Removes the trails of which side 2's snapshot shows a sighting. */
    void removeArrived(Session side2, Set<Trail> trails) {
        Map<Texts, Long> copies = new HashMap<>();
        Set<Texts> keys = new HashSet<>();
        for (Trail trail : trails) {
            for (Trail.Sighting sighting : trail.sightings()) {
                copies.put(sighting.compared(), 0L);
                keys.add(rows.key(sighting.compared()));
            }
        }
        lookup.read(
                side2,
                keys,
                List.of(),
                (row, selected) -> copies.computeIfPresent(rows.compared(row), (compared, count) -> count + 1));
        trails.removeIf(trail -> trail.sightings().stream()
                .anyMatch(sighting -> requireNonNull(copies.get(sighting.compared())) >= sighting.copies()));
    }
}

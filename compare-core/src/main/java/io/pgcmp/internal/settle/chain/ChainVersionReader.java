package io.pgcmp.internal.settle.chain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.pgcmp.internal.plan.RowHashes;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.recheck.RowLayout;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Side;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the present versions of followed rows on the side that wrote them, and looks for them on the other. */
final class ChainVersionReader {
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
     * Counts the twins in the same snapshot, or a lost row would count as found whenever it equals one that side 2 has.
     * The last condition makes the server read the versions before its scan, while they are still those of the snapshot.
     */
    private static final String WITH_COPIES = """
            WITH pgcmp_latest AS MATERIALIZED (%s)
            SELECT pgcmp_latest.*, twins.copies, twins.writers, twins.together FROM pgcmp_latest LEFT JOIN (
              SELECT hash, count(*) AS copies, sum(hashtextextended(writer::text, 0)) AS writers,
                     min(writer::text::int8) = max(writer::text::int8) AS together
              FROM (SELECT %s AS hash, xmin AS writer %s) every
              WHERE hash IN (SELECT pgcmp_hash FROM pgcmp_latest) GROUP BY hash) twins ON twins.hash = pgcmp_hash
            WHERE (SELECT count(*) FROM pgcmp_latest) > 0""";

    // Where the queries' own fields stand after the row's.
    private static final int SELECTED = 0;
    private static final int TID = 2;
    private static final int PLACE = 3;
    private static final int COPIES = 4;
    private static final int WRITERS = 5;
    private static final int ONE_WRITER = 6;

    private final TablePlan plan;
    private final KeyReader reader;
    private final RowLayout rows;

    private final Side side;

    /** With two-way replication the other side may be ahead, so a version counts that it showed before this side did. */
    private final Set<TextTuple> shownBefore = new HashSet<>();

    ChainVersionReader(TablePlan plan, KeyReader reader, Side side) {
        this.side = side;
        this.plan = plan;
        this.reader = reader;
        rows = reader.rows();
    }

    /** Moves each chain to its latest version. Removes those whose row is deleted, or no longer selected. */
    void advance(Session session, Set<UpdateChain> chains, int maxVersions) {
        for (List<UpdateChain> group :
                chains.stream().collect(groupingBy(UpdateChain::relation)).values()) {
            session.forEachRow(query(group), row -> {
                TextTuple extra = rows.extra(row);
                UpdateChain chain = group.get(Integer.parseInt(requireNonNull(extra.get(PLACE))));
                boolean moved = chain.moveTo(requireNonNull(extra.get(TID)));
                if ("t".equals(extra.get(SELECTED))) {
                    TextTuple earlier = chain.latestRow();
                    boolean sameKey = earlier == null || rows.key(earlier).equals(rows.key(row));
                    chain.addVersion(row, version(row, extra), plan.unique() && sameKey, maxVersions);
                } else if (extra.get(SELECTED) != null || !moved) {
                    chains.remove(chain);
                }
            });
        }
    }

    private UpdateChain.SeenVersion version(TextTuple row, TextTuple extra) {
        return plan.unique()
                ? new UpdateChain.SeenVersion(rows.compared(row), 1, "", true)
                : new UpdateChain.SeenVersion(
                        rows.compared(row),
                        Long.parseLong(requireNonNull(extra.get(COPIES))),
                        requireNonNull(extra.get(WRITERS)),
                        "t".equals(extra.get(ONE_WRITER)));
    }

    /** For chains in one partition. An update that leaves it is replicated as a delete and an insert. */
    private String query(List<UpdateChain> group) {
        String relation = group.get(0).relation();
        String from = "FROM " + plan.tables().get(side).only(relation, true) + " AS " + plan.alias();
        String hash = plan.unique() ? "0" : RowHashes.fresh(plan).of(plan.columns(), side);
        String latest = LATEST.formatted(
                Sql.literal(relation),
                Sql.array(group.stream().map(UpdateChain::tid).toList()),
                String.join(", ", plan.fields(side)),
                Sql.and("true", plan.selected(side)),
                hash,
                from);
        return plan.unique()
                ? latest
                : WITH_COPIES.formatted(
                        latest, hash, from + Sql.where(plan.rowFilter().get(side)));
    }

    /** Has each chain {@linkplain UpdateChain#claim claim} a row in the other side's snapshot. */
    void findArrived(Session other, Set<UpdateChain> chains, boolean countsAreExact) {
        Map<TextTuple, Long> shown = new HashMap<>();
        chains.forEach(chain -> chain.seenValues().forEach(compared -> shown.put(compared, 0L)));
        Set<TextTuple> keys = shown.keySet().stream().map(rows::key).collect(toSet());
        reader.read(other, keys, List.of(), (row, selected) -> {
            boolean seen = shown.computeIfPresent(rows.compared(row), (compared, count) -> count + 1) != null;
            if (!seen
                    && plan.replication().twoWay()
                    && plan.unique()
                    && chains.size() <= UpdateChainFollower.MAX_ARRIVED_CHAINS) {
                shownBefore.add(rows.compared(row));
            }
        });
        shown.replaceAll((compared, count) -> shownBefore.contains(compared) ? 1 : count);
        if (shownBefore.stream().mapToLong(row -> row.bytes().length + 100L).sum() > reader.maxBytes()) {
            shownBefore.clear();
        }
        Map<TextTuple, Long> claimed = new HashMap<>();
        chains.stream()
                .sorted(Comparator.comparing(chain -> !chain.hasArrived()))
                .forEach(chain -> chain.claim(shown, claimed, countsAreExact));
    }
}

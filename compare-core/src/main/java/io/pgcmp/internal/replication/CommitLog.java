package io.pgcmp.internal.replication;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.sql.RefusableValues;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.model.Side;
import io.pgcmp.model.Transaction;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * One side's record of when each transaction committed, and under which replication origin.
 *
 * @param obstacle why it cannot be used, as a phrase; null if it can
 */
public record CommitLog(SessionSettings settings, @Nullable String obstacle) {
    /**
     * An origin's number is used again once the origin is dropped, as that of a first copy is. So it names a transaction
     * only if it is the older of the two. The function in FROM is called once for each ID.
     */
    private static final String COMMITS = """
            SELECT id, %s, c.roident = 0, o.roname
            FROM unnest('%%s'::int8[]) id CROSS JOIN LATERAL %%s c("timestamp", roident)
            LEFT JOIN pg_replication_origin o ON o.roident = c.roident AND o.xmin::text::int8 <= id
            WHERE c."timestamp" IS NOT NULL""".formatted(microseconds("c.\"timestamp\""));

    /** Uses transactions of its own. */
    public static CommitLog open(Session session, SessionSettings settings) {
        // The call is tried, since a standby whose primary keeps no timestamps refuses it whatever its own setting.
        String tracks = "CASE WHEN current_setting('track_commit_timestamp')::bool THEN (SELECT count(*) FROM "
                + commit(session, "3") + " c) = 1 ELSE false END";
        ResultRow row = new RefusableValues(settings)
                .read(session, Map.of("tracks", tracks, "next", "txid_snapshot_xmax(txid_current_snapshot())"));
        return new CommitLog(settings, obstacle(session.side(), row));
    }

    /**
     * A frozen row keeps its {@code xmin}, and no query shows that it is frozen. Once IDs have wrapped around, an old row
     * would get the time and origin of whichever transaction has its ID now.
     */
    private static @Nullable String obstacle(Side side, ResultRow row) {
        if (row.optional("tracks") == null || row.optional("next") == null) {
            return side + " refuses to give commit timestamps";
        }
        if (row.number("next") >= 1L << 32) {
            return "transaction IDs have wrapped around on " + side + ", so an xmin may stand for several transactions";
        }
        return row.flag("tracks") ? null : "track_commit_timestamp is off on " + side;
    }

    /** Those of the transactions that the server still has a record of. Uses a transaction of its own. */
    public Map<Long, Transaction> read(Session session, Collection<Long> ids) {
        Map<Long, Transaction> found = new HashMap<>(2 * ids.size());
        if (obstacle != null || ids.isEmpty()) {
            return found;
        }
        StringJoiner array = new StringJoiner(",", "{", "}");
        ids.forEach(id -> array.add(id.toString()));
        session.begin(settings, "SET LOCAL jit = off");
        session.forEachRow(COMMITS.formatted(array, commit(session, "id")), row -> {
            long id = Long.parseLong(requireNonNull(row.get(0)));
            Boolean local = row.get(2) == null ? null : "t".equals(row.get(2));
            found.put(id, new Transaction(id, time(requireNonNull(row.get(1))), local, row.get(3)));
        });
        session.commit();
        return found;
    }

    /** SQL for one row of a time and an origin's number. Before 14 no function gives the origin. */
    private static String commit(Session session, String id) {
        return session.majorVersion() >= 14
                ? "pg_xact_commit_timestamp_origin(" + id + "::text::xid)"
                : "(SELECT pg_xact_commit_timestamp(" + id + "::text::xid), NULL::oid)";
    }

    /** A double holds today's microseconds exactly, and is much quicker than a numeric. */
    public static String microseconds(String time) {
        return "(date_part('epoch', " + time + ") * 1e6::float8)::int8";
    }

    public static Instant time(String microseconds) {
        return Instant.EPOCH.plus(Long.parseLong(microseconds), ChronoUnit.MICROS);
    }
}

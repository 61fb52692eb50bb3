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
 * <p>A frozen row keeps its 32-bit {@code xmin}, and no query shows that it is frozen, nor does {@code relfrozenxid}. So
 * once IDs have wrapped around, a row may be older than the transaction that has its ID now.
 *
 * @param obstacle why it does not date every row, as a phrase; null if it does
 * @param wrapped whether the only obstacle is that IDs have wrapped around
 */
public record CommitLog(SessionSettings settings, @Nullable String obstacle, boolean wrapped) {
    /** SQL for the lowest ID, with its epoch, that no visible row has. */
    public static final String NEXT_ID = "(SELECT txid_snapshot_xmax(txid_current_snapshot()))";

    /**
     * An origin's number is used again once the origin is dropped, as that of a first copy is. So it names a transaction
     * only if it is the older of the two. The function in FROM is called once for each ID.
     */
    private static final String COMMITS =
            """
            SELECT id, %s, c.roident = 0, o.roname
            FROM unnest('%%s'::int8[]) id CROSS JOIN LATERAL %%s c("timestamp", roident)
            LEFT JOIN pg_replication_origin o ON o.roident = c.roident AND %s >= %s
            WHERE c."timestamp" IS NOT NULL""".formatted(microseconds("c.\"timestamp\""), age("o.xmin::text::int8"), age("id"));

    /** Timeline 1 has had no failover. On a later one, a server that started without recovery has had none since. */
    private static final String NO_FAILOVER_SINCE = """
            CASE WHEN CASE WHEN pg_is_in_recovery() THEN (pg_control_checkpoint()).timeline_id = 1
                           ELSE starts_with(pg_walfile_name(pg_current_wal_lsn()), '00000001') END THEN '-infinity'
                 WHEN pg_last_wal_replay_lsn() IS NULL THEN pg_postmaster_start_time() END""";

    /** The record reaches back less than 2^31 IDs. Steps of a tenth find a commit near its start. */
    private static final String RECENT_SINCE = """
            (SELECT %s FROM (SELECT min(pg_xact_commit_timestamp(greatest(3, %s)::text::xid)), %s
                             FROM generate_series(0, 225) step) since(recorded, no_failover)
             WHERE recorded IS NOT NULL AND no_failover IS NOT NULL)""".formatted(
            microseconds("greatest(recorded, no_failover)"), age("(1.1::float8 ^ step)::int8"), NO_FAILOVER_SINCE);

    /** Uses transactions of its own. */
    public static CommitLog open(Session session, SessionSettings settings) {
        // The call is tried, since a standby whose primary keeps no timestamps refuses it whatever its own setting.
        String tracks = "CASE WHEN current_setting('track_commit_timestamp')::bool THEN (SELECT count(*) FROM "
                + commit(session, "3") + " c) = 1 ELSE false END";
        ResultRow row = new RefusableValues(settings).read(session, Map.of("tracks", tracks, "next", NEXT_ID));
        Side side = session.side();
        if (row.optional("tracks") == null || row.optional("next") == null) {
            return new CommitLog(settings, side + " refuses to give commit timestamps", false);
        }
        if (!row.flag("tracks")) {
            return new CommitLog(settings, "track_commit_timestamp is off on " + side, false);
        }
        boolean wrapped = row.number("next") >= 1L << 32;
        String ambiguous =
                "transaction IDs have wrapped around on " + side + ", so an xmin may stand for several transactions";
        return new CommitLog(settings, wrapped ? ambiguous : null, wrapped);
    }

    /**
     * A time since which the server has used no ID twice and lost no commit to a failover; null if none is known. Uses
     * transactions of its own.
     */
    public @Nullable Instant recentSince(Session session) {
        String since = new RefusableValues(settings)
                .read(session, Map.of("since", RECENT_SINCE))
                .optional("since");
        return since == null ? null : time(since);
    }

    /** The last transaction with each ID, where the server still has a record of it. Uses a transaction of its own. */
    public Map<Long, Transaction> read(Session session, Collection<Long> ids) {
        Map<Long, Transaction> found = new HashMap<>(2 * ids.size());
        if ((obstacle != null && !wrapped) || ids.isEmpty()) {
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

    /** SQL for how many IDs ago a 32-bit ID was last used. Unlike {@code age()}, it is never negative. */
    public static String age(String id) {
        return "((" + NEXT_ID + " - " + id + ") & 4294967295)";
    }

    /** A double holds today's microseconds exactly, and is much quicker than a numeric. */
    public static String microseconds(String time) {
        return "(date_part('epoch', " + time + ") * 1e6::float8)::int8";
    }

    public static Instant time(String microseconds) {
        return Instant.EPOCH.plus(Long.parseLong(microseconds), ChronoUnit.MICROS);
    }
}

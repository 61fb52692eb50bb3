package io.pgcmp.internal.settle.cause;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.EvidenceCodec;
import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.replication.CommitLog;
import io.pgcmp.internal.replication.Subscription;
import io.pgcmp.internal.replication.SubscriptionHistory;
import io.pgcmp.internal.replication.TableSubscription;
import io.pgcmp.internal.sql.RefusableValues;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.model.Cause;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Evidence;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import io.pgcmp.model.Transaction;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Completes the evidence of one slice's confirmed differences, which come with just the IDs of their transactions. It
 * reads no row of the table, and uses transactions of its own.
 */
public final class CauseFinder {
    /** So many differences have their transactions looked up in one query. */
    private static final int MAX_BATCH = 20_000;

    /** Timeline 1 has had no failover. On a later one, a server that started without recovery has had none since. */
    private static final String NO_FAILOVER_SINCE = """
            CASE WHEN CASE WHEN pg_is_in_recovery() THEN (pg_control_checkpoint()).timeline_id = 1
                           ELSE starts_with(pg_walfile_name(pg_current_wal_lsn()), '00000001') END THEN 0
                 WHEN pg_last_wal_replay_lsn() IS NULL THEN %s END""".formatted(CommitLog.microseconds("pg_postmaster_start_time()"));

    private record Unexplained(Difference.Kind kind, Evidence ids) {}

    private final TablePlan plan;
    private final SessionPair sessions;
    private final SessionSettings settings;
    private final Pair<CommitLog> logs;
    private final List<Subscription> sources;
    private final boolean neverApplied;
    private final Set<Long> skipped = new HashSet<>();
    private SkippedTransactions.@Nullable SliceSkips skips;

    public CauseFinder(TablePlan plan, SessionPair sessions) {
        this.plan = plan;
        this.sessions = sessions;
        settings = SessionSettings.plain(plan.runSettings().lockTimeout());
        logs = sessions.both(session -> CommitLog.open(session, settings));
        sources = CauseRule.sources(plan).stream()
                .map(TableSubscription::subscription)
                .toList();
        neverApplied = CauseRule.isNeverApplied(plan);
    }

    /** What keeps the servers from showing causes that they otherwise might. */
    public List<Note> notes() {
        List<String> obstacles = Stream.of(logs.side1(), logs.side2())
                .map(CommitLog::obstacle)
                .filter(Objects::nonNull)
                .toList();
        return sources.isEmpty() || obstacles.isEmpty()
                ? List.of()
                : List.of(Note.Code.CAUSE_UNKNOWN.note(
                        "telling why rows differ takes commit times, but " + String.join(", and ", obstacles)));
    }

    /** The same differences in the same order. */
    public DifferenceSpool explain(DifferenceSpool differences, TempFile tempFile) {
        if (!neverApplied && logs.both(log -> log.obstacle() != null)) {
            return differences;
        }
        try (TempFile scratch = new TempFile()) {
            // A row's cause may follow from one that comes after it, so all are judged before any is written.
            Spool<Evidence> judged = new Spool<>(scratch, EvidenceCodec.INSTANCE);
            CauseRule rule = sources.isEmpty() || logs.side2().obstacle() != null ? null : readRule();
            List<Unexplained> batch = new ArrayList<>();
            for (Difference difference : differences) {
                if (difference.evidence() != null) {
                    batch.add(new Unexplained(difference.kind(), difference.evidence()));
                }
                if (batch.size() == MAX_BATCH) {
                    judge(batch, rule, judged);
                    batch.clear();
                }
            }
            judge(batch, rule, judged);

            DifferenceSpool explained = new DifferenceSpool(tempFile);
            Iterator<Evidence> rest = judged.iterator();
            for (Difference each : differences) {
                explained.add(each.evidence() == null ? each : completed(each.with(rest.next())));
            }
            return explained;
        }
    }

    /** Null unless {@link #explain} has judged a table that just one subscription feeds. */
    public SkippedTransactions.@Nullable SliceSkips skips() {
        return skips;
    }

    private CauseRule readRule() {
        Pair<Long> oids = plan.tables().map(table -> table.relation().oid());
        Pair<TableHistory> tables = Pair.of(side -> TableHistory.of(one(side, TableHistory.query(oids.get(side)))));
        SubscriptionHistory history =
                SubscriptionHistory.of(one(Side.TWO, SubscriptionHistory.query(sources, oids.side2())));
        Transaction subscribing = history.origins().isEmpty()
                ? null
                : logs.side2()
                        .read(sessions.side2(), List.of(history.subscribed()))
                        .get(history.subscribed());
        if (plan.replication().downstream().size() == 1) {
            skips = new SkippedTransactions.SliceSkips(sources.get(0).id(), skipped, tables.side1()::mayHaveRewritten);
        }
        String since = new RefusableValues(settings)
                .read(sessions.side1(), Map.of("since", NO_FAILOVER_SINCE))
                .optional("since");
        return new CauseRule(
                plan,
                tables,
                history,
                subscribing == null ? null : subscribing.committed(),
                since == null ? null : CommitLog.time(since));
    }

    private ResultRow one(Side side, String query) {
        return sessions.get(side).once(settings, query).get(0);
    }

    private void judge(List<Unexplained> batch, @Nullable CauseRule rule, Spool<Evidence> judged) {
        Pair<Map<Long, Transaction>> commits =
                sessions.both(session -> logs.get(session.side()).read(session, ids(batch, session.side())));
        for (Unexplained row : batch) {
            Transaction writer1 = known(row.ids.transaction1(), commits.side1());
            Transaction writer2 = known(row.ids.transaction2(), commits.side2());
            Cause cause = rule == null ? null : rule.decide(row.kind, writer1, writer2);
            if (rule != null
                    && writer1 != null
                    && writer2 != null
                    && skipped.size() < SkippedTransactions.MAX_TRANSACTIONS
                    && rule.provesSkipped(writer1, writer2, cause)) {
                skipped.add(writer1.id());
            }
            judged.add(new Evidence(cause, writer1, writer2));
        }
    }

    private static Set<Long> ids(List<Unexplained> batch, Side side) {
        Set<Long> ids = new HashSet<>();
        for (Unexplained row : batch) {
            Transaction writer = row.ids.transaction(side);
            if (writer != null) {
                ids.add(writer.id());
            }
        }
        return ids;
    }

    private static @Nullable Transaction known(@Nullable Transaction writer, Map<Long, Transaction> commits) {
        return writer == null ? null : commits.getOrDefault(writer.id(), writer);
    }

    private Difference completed(Difference difference) {
        if (neverApplied && difference.kind() == Difference.Kind.MISSING) {
            return difference.with(new Evidence(Cause.NOT_APPLIED, difference.transaction(Side.ONE), null));
        }
        return skips == null ? difference : skips.explain(difference, skipped);
    }
}

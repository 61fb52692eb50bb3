package io.pgcmp.internal.settle.cause;

import static java.util.stream.Collectors.toSet;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.replication.CommitLog;
import io.pgcmp.internal.replication.Subscription;
import io.pgcmp.internal.replication.SubscriptionHistory;
import io.pgcmp.internal.replication.TableSubscription;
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
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Completes the evidence of one slice's confirmed differences, which come with just the IDs of their transactions. It
 * reads no row of the table, and uses transactions of its own.
 */
public final class CauseFinder {
    /** So many differences have their transactions looked up in one query. */
    private static final int MAX_BATCH = 20_000;

    private static final long MAX_BATCH_BYTES = 12 << 20;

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
        CauseRule rule = sources.isEmpty() || logs.side2().obstacle() != null ? null : readRule();
        DifferenceSpool judged = new DifferenceSpool(tempFile);
        ToLongFunction<Difference> bytes = row -> KeyReader.SizedKey.of(row).bytes();
        Spool.inBatches(differences, MAX_BATCH, MAX_BATCH_BYTES, bytes, batch -> judge(batch, rule, judged));
        if (skips == null || skipped.isEmpty() || judged.counts().missing() == 0) {
            return judged;
        }
        // A missing row's cause may follow from a row that comes after it.
        DifferenceSpool explained = new DifferenceSpool(tempFile);
        for (Difference each : judged) {
            explained.add(skips.explain(each, skipped));
        }
        return explained;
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
        if (plan.replication().downstream().size() == 1) {
            skips = new SkippedTransactions.SliceSkips(sources.get(0).id(), skipped, tables.side1()::mayHaveRewritten);
        }
        return new CauseRule(
                plan,
                tables,
                history,
                history.origins().isEmpty() ? null : committed(Side.TWO, history.subscribed()),
                committed(Side.ONE, tables.side1().created()),
                logs.side1().wrapped() ? logs.side1().recentSince(sessions.side1()) : null);
    }

    private @Nullable Instant committed(Side side, long id) {
        Transaction found = logs.get(side).read(sessions.get(side), List.of(id)).get(id);
        return found == null ? null : found.committed();
    }

    private ResultRow one(Side side, String query) {
        return sessions.get(side).once(settings, query).get(0);
    }

    private void judge(List<Difference> batch, @Nullable CauseRule rule, DifferenceSpool judged) {
        Pair<Map<Long, Transaction>> commits = sessions.both(session -> {
            CommitLog log = logs.get(session.side());
            return log.wrapped() && rule == null ? Map.of() : log.read(session, ids(batch, session.side()));
        });
        Map<Long, Transaction> certain1 =
                rule != null && logs.side1().wrapped() ? provenRecent(batch, rule, commits) : commits.side1();
        for (Difference row : batch) {
            if (row.evidence() == null) {
                judged.add(row);
                continue;
            }
            Transaction writer1 = known(row.transaction(Side.ONE), certain1);
            Transaction writer2 = known(row.transaction(Side.TWO), commits.side2());
            Cause cause = rule == null ? null : rule.decide(row.kind(), writer1, writer2);
            if (rule != null && cause == Cause.WRITTEN_ON_SIDE2 && logs.side1().wrapped()) {
                // It must also hold if side 1's row is as new as it may be.
                cause = rule.decide(row.kind(), known(writer1, commits.side1()), writer2);
            }
            if (neverApplied && row.kind() == Difference.Kind.MISSING) {
                cause = Cause.NOT_APPLIED;
            }
            if (rule != null
                    && writer1 != null
                    && writer2 != null
                    && skipped.size() < SkippedTransactions.MAX_TRANSACTIONS
                    && rule.provesSkipped(writer1, writer2, cause)) {
                skipped.add(writer1.id());
            }
            judged.add(row.with(new Evidence(cause, writer1, writer2)));
        }
    }

    /** Those of side 1's transactions that some row shows to be the last with their ID. */
    private static Map<Long, Transaction> provenRecent(
            List<Difference> batch, CauseRule rule, Pair<Map<Long, Transaction>> commits) {
        Map<Long, Transaction> proven = new HashMap<>();
        for (Difference row : batch) {
            Transaction writer1 = known(row.transaction(Side.ONE), commits.side1());
            Transaction writer2 = known(row.transaction(Side.TWO), commits.side2());
            if (writer1 != null && writer2 != null && rule.provesRecent(writer2)) {
                proven.put(writer1.id(), writer1);
            }
        }
        return proven;
    }

    private static Set<Long> ids(List<Difference> batch, Side side) {
        return batch.stream()
                .map(row -> row.transaction(side))
                .filter(Objects::nonNull)
                .map(Transaction::id)
                .collect(toSet());
    }

    private static @Nullable Transaction known(@Nullable Transaction writer, Map<Long, Transaction> commits) {
        return writer == null ? null : commits.getOrDefault(writer.id(), writer);
    }
}

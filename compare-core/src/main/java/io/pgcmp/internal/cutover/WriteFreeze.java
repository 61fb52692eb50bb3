package io.pgcmp.internal.cutover;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.run.ConnectedRun;
import io.pgcmp.internal.schema.CatalogVersion;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.watch.WatchProof;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Shows that nothing was written to either side between a snapshot of it and the end of the run.
 *
 * <p>The end is read in this order, so that no transaction slips through:
 *
 * <ol>
 *   <li>The locks show every transaction that has written to a table and has not ended.
 *   <li>One that had ended before step 1 has changed the current snapshot. If that is as it was, there is none.
 *   <li>Else it may have written elsewhere, as autovacuum does. A watcher's streams, or the places of each table's rows,
 *       then tell whether it wrote here.
 *   <li>Step 3 may take long, and a table that is truncated meanwhile looks empty to every snapshot. So the locks and the
 *       catalogs are read again.
 * </ol>
 *
 * LSNs cannot show this, since vacuum moves them, and the statistics counters cannot, since they lag by seconds.
 */
final class WriteFreeze implements AutoCloseable {
    private static final long MAX_BYTES_OF_FIRST_LOOK = 16 << 20;
    private static final Duration TIME_TO_WATCH_LOCKS = Duration.ofMillis(100);
    private static final Duration TIME_TO_FIND_WRITER = Duration.ofMillis(500);
    private static final String REMEDY = "Stop whatever writes to it, and run again.";

    private final ConnectedRun run;
    private final SessionSettings settings;
    private final Map<Side, HeldSnapshot> snapshots = new EnumMap<>(Side.class);
    private final Map<Side, String> catalogVersions = new EnumMap<>(Side.class);
    private boolean othersWrote;

    WriteFreeze(ConnectedRun run, SessionSettings settings) {
        this.run = run;
        this.settings = settings;
    }

    /** From now on neither side's definitions may change, nor side 1's rows. */
    void begin() {
        Pair<String> versions = run.retry().with("the catalogs", sessions -> sessions.both(this::catalogVersion));
        Stream.of(Side.values()).forEach(side -> catalogVersions.put(side, versions.get(side)));
        hold(Side.ONE);
    }

    /** Side 1's, at {@link #begin}. */
    long startLsn() {
        return requireNonNull(snapshots.get(Side.ONE)).lsn();
    }

    /** The writers for whose locks every other check would wait in vain. */
    List<Finding> exclusiveWriters(CutoverScope scope) {
        return withWriters(Side.ONE, scope, WritingSessions::excludingReaders);
    }

    /** From now on this side's rows may not change. */
    void hold(Side side) {
        snapshots.put(side, HeldSnapshot.take(run.context().sessionPool(), side, settings));
    }

    /**
     * A short look at side 1, which spares a full comparison where the application still runs. It proves nothing.
     *
     * @param watched whether the comparison is short anyway
     */
    List<Finding> firstLook(CutoverScope scope, boolean watched) {
        HeldSnapshot since = requireNonNull(snapshots.get(Side.ONE));
        List<Finding> open = withWriters(Side.ONE, scope, WritingSessions::now);
        if (!open.isEmpty()) {
            return withWriters(Side.ONE, scope, writers -> writers.withSuspects(open, since.time()));
        }
        if (watched || !on(Side.ONE, session -> since.isOutdated(session, settings))) {
            return List.of();
        }
        return scan(since, scope, scope.tables(Side.ONE), MAX_BYTES_OF_FIRST_LOOK);
    }

    /** Returns what shows that writes have not stopped. */
    List<Finding> end(CutoverScope scope, Optional<WatchProof> proof) {

        Pair<SideAtEnd> ends = readEnds(scope);
        List<Finding> findings = new ArrayList<>();
        ends.forEach(end -> findings.addAll(end.findings));
        othersWrote = ends.either(SideAtEnd::outdated);
        if (!findings.isEmpty() || !othersWrote) {
            return findings;
        }
        Optional<WatchProof> later = proof.map(WatchProof::again);
        for (HeldSnapshot since : snapshots.values()) {
            if (ends.get(since.side()).outdated) {
                findings.addAll(writesSince(since, scope, later));
            }
        }
        readEnds(scope).forEach(end -> findings.addAll(end.findings));
        return findings;
    }

    /** Whether, by {@link #end}, some transaction had written to either cluster. */
    boolean othersWrote() {
        return othersWrote;
    }

    private record SideAtEnd(List<Finding> findings, boolean outdated) {}

    private Pair<SideAtEnd> readEnds(CutoverScope scope) {
        return run.retry().with("the writers", sessions -> sessions.both(session -> readEnd(session, scope)));
    }

    private SideAtEnd readEnd(Session session, CutoverScope scope) {
        Side side = session.side();
        List<Finding> findings = new ArrayList<>(new WritingSessions(session, scope, settings).now());
        boolean outdated = requireNonNull(snapshots.get(side)).isOutdated(session, settings);
        if (!catalogVersion(session).equals(catalogVersions.get(side))) {
            findings.add(Finding.blocker(
                    Finding.ObjectKind.DATABASE,
                    run.servers().get(side).database(),
                    "DDL, TRUNCATE or a rewrite was written to " + side + " while the check ran",
                    "Let it finish, and run again."));
        }
        return new SideAtEnd(findings, outdated);
    }

    private List<Finding> writesSince(HeldSnapshot since, CutoverScope scope, Optional<WatchProof> proof) {
        Side side = since.side();
        List<String> changed = new ArrayList<>();
        // A table in several parts has several plans, and all of them must be proven.
        Map<Long, Boolean> proven = new HashMap<>();
        for (TablePlan plan : scope.plan().plans()) {
            Optional<Boolean> written = proof.flatMap(each -> each.isWrittenBeyond(side, plan, since.lsn()));
            proven.merge(plan.tables().get(side).relation().oid(), written.isPresent(), Boolean::logicalAnd);
            if (written.orElse(false)) {
                changed.add(plan.name());
            }
        }
        List<ScopedRelation> unproven = scope.tables(side).stream()
                .filter(table -> !scope.withAncestors(side, table)
                        .flatMap(each -> Stream.ofNullable(proven.get(each.oid())))
                        .reduce(Boolean::logicalAnd)
                        .orElse(false))
                .toList();
        return changed.isEmpty() && !unproven.isEmpty()
                ? scan(since, scope, unproven, Long.MAX_VALUE)
                : written(since, scope, changed);
    }

    /** A row that came and went leaves no trace in its table, so the locks are watched for a moment too. */
    private List<Finding> scan(HeldSnapshot since, CutoverScope scope, List<ScopedRelation> tables, long maxBytes) {
        List<String> changed = new RowVersionScan(run, scope, settings)
                .changed(since, tables, maxBytes).stream()
                        .map(table -> table.name().toString())
                        .toList();
        return changed.isEmpty()
                ? withWriters(since.side(), scope, writers -> writers.within(TIME_TO_WATCH_LOCKS))
                : written(since, scope, changed);
    }

    private List<Finding> written(HeldSnapshot since, CutoverScope scope, List<String> tables) {
        List<Finding> findings = new ArrayList<>();
        String detail = "it was written to on " + since.side() + " while the check ran";
        tables.forEach(table -> findings.add(Finding.blocker(Finding.ObjectKind.TABLE, table, detail, REMEDY)));
        if (!tables.isEmpty()) {
            findings.addAll(withWriters(
                    since.side(),
                    scope,
                    writers -> writers.withSuspects(writers.within(TIME_TO_FIND_WRITER), since.time())));
        }
        return findings;
    }

    private <T> T withWriters(Side side, CutoverScope scope, Function<WritingSessions, T> work) {
        return on(side, session -> work.apply(new WritingSessions(session, scope, settings)));
    }

    private String catalogVersion(Session session) {
        return CatalogVersion.read(session, settings.lockTimeout());
    }

    private <T> T on(Side side, Function<Session, T> work) {
        return run.retry().with("the writers", sessions -> work.apply(sessions.get(side)));
    }

    @Override
    public void close() {
        snapshots.values().forEach(HeldSnapshot::close);
    }
}

package io.pgcmp.internal.recheck;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.replication.ReplicationProgress;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Makes the observations and LSN samples that {@link InFlightRule} decides on. One thread uses it at a time. */
public final class KeyObserver {
    private static final Duration MAX_WAIT_FOR_STANDBY = Duration.ofSeconds(1);

    /** A key that is being read. Settling and repair keep different rows of it. */
    public interface ObservedKey {
        KeyObservation observation();

        /** Returns whether the row takes up memory. Each side may be read by its own thread. */
        boolean keep(Side side, TextTuple row, boolean selected);
    }

    private final TablePlan plan;
    private final KeyReader reader;
    private final SessionPool sessionPool;
    private final ReplicationProgress progress;

    public KeyObserver(TablePlan plan, KeyReader reader, SessionPool sessionPool) {
        this.plan = plan;
        this.reader = reader;
        this.sessionPool = sessionPool;
        progress = plan.progress();
    }

    /** Uses transactions of its own. */
    public TimedLsnSample sample(SessionPair sessions) {
        return TimedLsnSample.now(progress.read(sessions));
    }

    /**
     * Reads side 2 and then side 1, so that side 1 is the later state; both at once where nothing flows between them.
     * The caller ends the two transactions.
     *
     * @param extraFields SQL for more fields of each side's rows
     * @return false if side 1 is a standby that has not replayed all that side 2 may have shown
     */
    public boolean observe(
            SessionPair sessions,
            Map<TextTuple, ? extends ObservedKey> keys,
            Function<Side, List<String>> extraFields,
            MemoryBudget budget) {
        Consumer<Session> read = session -> {
            Side side = session.side();
            List<String> fields = new ArrayList<>(plan.fields(side));
            fields.addAll(extraFields.apply(side));
            read(session, keys.keySet(), fields, budget.guard((row, selected) -> {
                ObservedKey key = requireNonNull(keys.get(reader.rows().key(row)));
                key.observation().add(side, row);
                return key.keep(side, row, selected);
            }));
        };
        if (plan.mode() == ReplicationMode.NONE) {
            sessions.each(read);
            return true;
        }
        read.accept(sessions.side2());
        boolean replayed = awaitStandby(() -> progress.readWithin(sessions, Side.TWO));
        read.accept(sessions.side1());
        return replayed;
    }

    /** Reads just enough of one side for {@link InFlightRule#hasChanged}, in a transaction of its own. */
    public Map<TextTuple, KeyObservation> observeVersions(Session session, List<TextTuple> keys) {
        Side side = session.side();
        RowLayout rows = reader.rows();
        int fields = plan.tables().get(side).physical() ? rows.keyFields() : rows.comparedFields();
        Map<TextTuple, KeyObservation> observations = new LinkedHashMap<>(2 * keys.size());
        keys.forEach(key -> observations.put(key, new KeyObservation(fields)));
        KeyReader.RowHandler add = (row, selected) ->
                requireNonNull(observations.get(rows.key(row))).add(side, row);
        read(session, observations.keySet(), plan.fields(side).subList(0, fields), add);
        session.commit();
        return observations;
    }

    private void read(Session session, Set<TextTuple> keys, List<String> fields, KeyReader.RowHandler handler) {
        List<String> all = new ArrayList<>(fields);
        all.addAll(plan.tables().get(session.side()).physical() ? List.of("xmin", "xmax") : List.of("NULL", "NULL"));
        Snapshots.begin(session, plan);
        reader.readFields(session, keys, all, handler);
    }

    /** A standby on side 1 can be behind side 2. Waits briefly for it, and returns whether it has caught up. */
    public boolean awaitStandby() {
        return awaitStandby(() -> sessionPool.with(progress::read));
    }

    private boolean awaitStandby(Supplier<LsnSample> samples) {
        if (!plan.servers().side1().inRecovery() || !InFlightRule.of(plan).hasLsns()) {
            return true;
        }
        Deadline deadline = Deadline.after(MAX_WAIT_FOR_STANDBY);
        LsnSample first = samples.get();
        for (LsnSample now = first; now.written() < first.received(); now = samples.get()) {
            if (deadline.hasPassed()) {
                return false;
            }
            sessionPool.sleep(Duration.ofMillis(5));
        }
        return true;
    }
}

package io.pgcmp.internal.replication;

import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The state of some subscriptions of side 2, and of what they use on side 1.
 *
 * @param otherSlots side 1's physical slots, and those of its database that serve none of the subscriptions
 * @param forAllTables side 1's publications that take every table, and so refuse {@code ADD TABLE}
 * @param twoPhase whether one of the subscriptions is two-phase, and so refuses a refresh that copies
 */
public record ReplicationHealth(
        List<SubscriptionState> subscriptions, List<String> otherSlots, List<String> forAllTables, boolean twoPhase) {

    /** A subquery for the processes that send or apply changes. Any role may read their ids. */
    public static final String PROCESSES =
            "(SELECT pid FROM pg_stat_replication UNION ALL SELECT pid FROM pg_stat_subscription WHERE pid IS NOT NULL)";

    /** {@code wal_status} came with 13, and {@code two_phase} with 14. */
    private static final String SOURCE = """
            SELECT ARRAY(SELECT slot_name::text FROM pg_replication_slots WHERE slot_type = 'physical' AND NOT temporary) AS physical,
                   ARRAY(SELECT slot_name::text FROM pg_replication_slots s WHERE to_jsonb(s) ->> 'wal_status' = 'unreserved') AS unreserved,
                   ARRAY(SELECT slot_name::text FROM pg_replication_slots s WHERE to_jsonb(s) ->> 'two_phase' = 'true') AS two_phase,
                   ARRAY(SELECT pubname::text FROM pg_publication WHERE puballtables) AS for_all_tables""";

    /** What side 1 says of a subscription's slot. */
    public enum SlotState {
        SOUND,
        ABSENT,
        /** The next checkpoint removes WAL that it needs. */
        UNRESERVED,
        LOST
    }

    public record SubscriptionState(Subscription subscription, boolean enabled, SlotState slot) {}

    /** Uses transactions of its own. */
    public static ReplicationHealth read(
            SessionPair sessions, SessionSettings settings, List<Subscription> subscriptions) {
        List<List<ResultRow>> side1 =
                sessions.side1().begin(settings, SOURCE + "; " + ReplicationSlot.QUERY + "; COMMIT");
        ResultRow source = side1.get(0).get(0);
        Map<String, ReplicationSlot> slots = ReplicationSlot.byName(side1.get(1));
        sessions.side2().begin(settings, "");
        List<ApplyWorker> workers = ApplyWorker.read(sessions.side2(), subscriptions);
        sessions.side2().commit();

        List<SubscriptionState> states = new ArrayList<>();
        for (int i = 0; i < subscriptions.size(); i++) {
            Subscription subscription = subscriptions.get(i);
            ReplicationSlot slot = slots.remove(Objects.toString(subscription.slot(), ""));
            states.add(new SubscriptionState(
                    subscription, workers.get(i).enabled(), state(slot, source.list("unreserved"))));
        }
        List<String> others = new ArrayList<>(source.list("physical"));
        slots.values().stream().filter(slot -> !slot.auxiliary()).forEach(slot -> others.add(slot.name()));
        boolean twoPhase = subscriptions.stream()
                .anyMatch(each -> source.list("two_phase").contains(Objects.toString(each.slot(), "")));
        return new ReplicationHealth(states, others, source.list("for_all_tables"), twoPhase);
    }

    private static SlotState state(@Nullable ReplicationSlot slot, List<String> unreserved) {
        if (slot == null) {
            return SlotState.ABSENT;
        }
        if (slot.lost()) {
            return SlotState.LOST;
        }
        return unreserved.contains(slot.name()) ? SlotState.UNRESERVED : SlotState.SOUND;
    }
}

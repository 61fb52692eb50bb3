package io.pgcmp.internal.replication;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Side;
import java.util.List;

/** Why it cannot be told which of side 1's changes are still on their way to a table. */
public sealed interface SourceDoubt {
    /** As a phrase. */
    String cause();

    /** A chain, a slot on a standby or lost in a failover, or an extension whose catalogs cannot be read. */
    record UntiedSubscription(Side side, Subscription subscription) implements SourceDoubt {
        @Override
        public String cause() {
            if (subscription.isOpaque()) {
                return subscription + " may feed the table on " + side + ", and its subscriptions cannot be read";
            }
            return subscription + " feeds the table on " + side + ", and cannot be tied to the other side";
        }
    }

    /** Logical replication pairs columns by name, so whatever fills one of another name may be behind the subscription. */
    record RenamedColumns(Subscription subscription) implements SourceDoubt {
        @Override
        public String cause() {
            return subscription + " goes by equal names, so something else fills the columns that --map renames";
        }
    }

    /** A standby runs no apply worker. */
    record Standby(Side side) implements SourceDoubt {
        @Override
        public String cause() {
            return side + " is a standby, and does not show how far its primary's replication has come";
        }
    }

    /** The subscription has {@code origin = none}, and replication writes to side 1 too. */
    record SkippedOrigins(Subscription subscription) implements SourceDoubt {
        @Override
        public String cause() {
            return subscription + " leaves out the rows that reach side 1 by replication";
        }
    }

    /** As on Aurora. */
    record UnreadableLsn() implements SourceDoubt {
        @Override
        public String cause() {
            return "a server refuses the functions that give its LSN";
        }
    }

    /** Debezium, DMS or another replica reads one side's changes, and may be passing them on to the other. A standby shows none of its primary's slots. */
    record UnexplainedSlots(Side side, List<String> slots) implements SourceDoubt {
        @Override
        public String cause() {
            if (slots.isEmpty()) {
                return "side 1 is a standby, and does not show what reads its primary's slots";
            }
            return "something that reads " + side + "'s slot "
                    + slots.stream().map(Sql::name).collect(joining(" or "))
                    + (side == Side.ONE ? " may feed the table" : " may feed side 1, if the DSNs are swapped");
        }
    }
}

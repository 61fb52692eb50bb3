package io.pgcmp.internal.replication;

import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Side;
import java.util.List;

/**
 * How to measure by how many bytes of WAL side 2 is behind: {@link #written} less {@link #applied}.
 *
 * @param slots those of side 1 that feed side 2
 * @param standby whether side 2 is a physical standby of side 1
 */
public record ReplicationLag(List<String> slots, boolean standby) {
    public boolean exists() {
        return standby || !slots.isEmpty();
    }

    /** An SQL expression for side 1. */
    public String written() {
        return exists() ? ReplicationProgress.WRITTEN : "NULL";
    }

    /** The side on which {@link #applied} is read. */
    public Side appliedOn() {
        return standby ? Side.TWO : Side.ONE;
    }

    /** An SQL expression. */
    public String applied() {
        return standby || slots.isEmpty()
                ? written()
                : "(SELECT min(confirmed_flush_lsn - '0/0') FROM pg_replication_slots WHERE slot_name = ANY (%s::name[]))"
                        .formatted(Sql.array(slots));
    }
}

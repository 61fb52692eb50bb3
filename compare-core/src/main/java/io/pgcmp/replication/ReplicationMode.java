package io.pgcmp.replication;

/** How changes reach a table on side 2, which decides how its differences are settled. */
public enum ReplicationMode {
    /** As far as is known they do not, or {@code --as-is} was given: the snapshots are compared as they are. */
    NONE,
    SUBSCRIPTION,
    /** One side is a physical standby of the other, or both are of a third. */
    STANDBY,
    /** No position can be read, so only time tells. */
    BY_TIME,
    /** A subscription that cannot be tied to side 1 feeds the table, so no difference can be confirmed. */
    UNKNOWN_SOURCE
}

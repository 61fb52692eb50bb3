package io.pgcmp.internal.replication;

/** How a table's differences are confirmed. */
public enum ReplicationMode {
    /** At once: nothing feeds the table, or {@code --as-is} was given. */
    NONE,
    /** By LSN: one side subscribes to the other, or each does. */
    SUBSCRIPTION,
    /** By LSN: one side is a physical standby of the other, or both are of a third. */
    STANDBY,
    /** By standing still for {@code --settle}, which is the weaker check. */
    BY_TIME,
    /** Never: something feeds the table, and how far it has come cannot be told. */
    UNKNOWN_SOURCE
}

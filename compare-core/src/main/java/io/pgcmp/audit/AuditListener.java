package io.pgcmp.audit;

/** Hears how audits are going. Called from any thread; must return quickly. */
public interface AuditListener {
    AuditListener NONE = new AuditListener() {};

    /** Something waits, is retried or looks amiss. */
    default void notice(String message) {}

    /** An audit has ended on one replica. */
    default void ended(Outcome outcome) {}
}

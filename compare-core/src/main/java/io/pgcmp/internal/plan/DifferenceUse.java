package io.pgcmp.internal.plan;

/** What a run's differences are wanted for. */
public enum DifferenceUse {
    TEXT_REPORT,
    /** A later repair may look up the file's keys. */
    JSONL_REPORT,
    /** Their keys are looked up, and they are also shown or saved, so they need their values and their order. */
    REPAIR_AND_REPORT,
    /** Their keys are looked up, and nothing else of them is used. */
    REPAIR_ONLY
}

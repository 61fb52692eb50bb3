package io.pgcmp.model;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What {@code cutover} records besides its findings and tables. The {@link Result#status} decides the verdict.
 *
 * @param lsn side 1's LSN at which its writes had stopped, and which side 2 had applied; null unless both were shown
 * @param selected the options that selected what was checked, as {@link Request#selection} gives them
 * @param leftOut what was not checked, each with the reason, in words for a person
 * @param checks those that were made or tried, in order
 */
public record SignOff(
        boolean rehearsal, @Nullable String lsn, String selected, List<String> leftOut, List<CheckOutcome> checks) {

    /** The parts of a cut-over's check. A rehearsal has the first four. Files hold these names in lower case. */
    public enum CheckName {
        REPLICATION,
        COVERAGE,
        DEFINITIONS,
        WARNINGS,
        WRITES_STOPPED,
        APPLIED,
        ROWS,
        SEQUENCES,
        MATERIALIZED_VIEWS;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * How one part ended.
     *
     * @param detail one line for a person. The wording may change
     */
    public record CheckOutcome(CheckName name, Status status, String detail) {}

    /** {@code go}, {@code no-go} or {@code not proven}. A rehearsal is never a go: at best it is {@code ready}. */
    public String verdict(Status status) {
        return switch (status) {
            case MATCH -> rehearsal ? "ready" : "go";
            case DIFFERENT -> "no-go";
            case INCONCLUSIVE, ERROR -> "not proven";
        };
    }
}

package io.pgcmp.internal.report;

/** The outputs of a run, in the order in which files are written. */
public enum OutputKind {
    DIFF("--out"),
    SUMMARY("--summary"),
    PAGE("--html"),
    METRICS("--metrics");

    final String option;

    OutputKind(String option) {
        this.option = option;
    }
}

package io.pgcmp.internal.report.metrics;

import java.util.Locale;

/** The metrics, all gauges, in the order in which the file lists them. */
enum MetricFamily {
    STATUS("1 for the status of the last run, 0 for the others."),
    LAST_RUN_TIMESTAMP_SECONDS("When the last run ended."),
    LAST_COMPLETE_RUN_TIMESTAMP_SECONDS("When the last run that compared everything it selected ended."),
    DURATION_SECONDS("How long the last run took."),
    NARROWED("1 for each way in which options left something out of the last run, or of one table."),
    FINDINGS(
            "The findings that belong to no table, by kind of object and severity. A series is absent while it has none."),
    TABLE_STATUS("1 for the table's status in the last run, 0 for the others."),
    TABLE_ROWS("The rows compared on a side."),
    TABLE_DIFFERENCES("Rows that are changed, missing, extra or unsettled, and schema differences."),
    TABLE_DURATION_SECONDS("The time spent on the table."),
    COVERED_RATIO("The share of all tables that was compared within --max-age."),
    MAX_AGE_SECONDS("The --max-age of the last run."),
    RUNS_NEEDED("How many runs it takes to compare everything once."),
    TABLE_COVERED_RATIO("The share of the table that was compared within --max-age."),
    TABLE_VERIFIED_TIMESTAMP_SECONDS("When the table's oldest slice was compared; 0 if some part never was."),
    WATCH_VERIFIED_TIMESTAMP_SECONDS("The time up to which a watcher has checked every change."),
    WATCH_LAG_SECONDS("How far behind that time was when the watcher last wrote this file."),
    WATCH_UNPROVEN_TABLES("The tables that a watcher has to compare in full.");

    final String metric = "pgcmp_" + name().toLowerCase(Locale.ROOT);
    final String help;

    MetricFamily(String help) {
        this.help = help;
    }
}

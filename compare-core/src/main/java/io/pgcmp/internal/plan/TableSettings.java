package io.pgcmp.internal.plan;

import io.pgcmp.model.Method;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The options that can be set for single tables. Names of columns are as the user typed them.
 *
 * @param filter empty if there is none
 */
public record TableSettings(
        List<String> columns,
        List<String> excludedColumns,
        List<String> key,
        String filter,
        boolean ignoresExtra,
        Optional<String> timeZone,
        Method method,
        TableLimits limits) {
    /**
     * How much memory and time one table may take.
     *
     * @param maxBytes of one block, by {@code --mem}
     * @param maxRows of one block, by {@code --rows}
     * @param settleGiven whether the user chose {@code settleTime}
     */
    public record TableLimits(long maxBytes, int maxRows, Duration settleTime, boolean settleGiven) {}

    /** @param request with the table's own options already {@linkplain Request#at applied} */
    static TableSettings of(Request request) {
        return new TableSettings(
                request.names(Options.COLUMNS),
                request.names(Options.EXCLUDE_COLUMNS),
                request.names(Options.KEY),
                request.find(Options.FILTER).orElse(""),
                request.get(Options.IGNORE_EXTRA),
                request.find(Options.TIMEZONE),
                request.get(Options.METHOD),
                new TableLimits(
                        request.get(Options.MEM),
                        request.get(Options.ROWS),
                        request.get(Options.SETTLE),
                        request.has(Options.SETTLE)));
    }

    /** Large objects are compared whole, whatever is selected of the tables. */
    TableSettings forLargeObjects() {
        return new TableSettings(
                List.of(), List.of(), List.of(), "", ignoresExtra, Optional.empty(), Method.BLOCKS, limits);
    }

    TableSettings withAllColumns() {
        return new TableSettings(List.of(), List.of(), key, filter, ignoresExtra, timeZone, method, limits);
    }
}

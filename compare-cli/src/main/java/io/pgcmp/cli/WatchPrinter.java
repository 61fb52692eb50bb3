package io.pgcmp.cli;

import static java.util.Objects.requireNonNull;

import io.pgcmp.Display;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import io.pgcmp.model.WatchStatus;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Shows a watcher: the first pass as any comparison, then a line whenever the status changes, and every so often one
 * that says how far behind the proof is.
 */
final class WatchPrinter implements Listener {
    private static final Duration TERMINAL_INTERVAL = Duration.ofSeconds(10);
    private static final Duration LOG_INTERVAL = Duration.ofMinutes(5);
    private static final int MAX_TABLES = 10;
    private static final int MAX_DIFFERENCES = 3;

    private final Console console;
    private final ResultPrinter printer;
    private final Map<String, String> reasons = new HashMap<>();
    private Map<String, List<Object>> shown = Map.of();
    private String lastVerdict = "";
    private Duration lastLine = Duration.ZERO;

    WatchPrinter(Console console, Request request) {
        this.console = console;
        printer = new ResultPrinter(console, request);
    }

    @Override
    public boolean showsProgress() {
        return console.showsProgress();
    }

    @Override
    public void progress(long doneBytes, long totalBytes) {
        console.progress(doneBytes, totalBytes);
    }

    @Override
    public void waiting(@Nullable String reason) {
        console.waiting(reason);
    }

    @Override
    public void notice(String message) {
        console.notice(message);
    }

    @Override
    public synchronized void watching(Result result) {
        WatchStatus status = requireNonNull(result.watchStatus());
        String found = ResultPrinter.differenceCounts(result.counts(), 0).toString();
        String verdict = result.status() + (found.isEmpty() ? "" : ": " + found);
        String lsn = status.verifiedLsn();
        String proof = lsn == null
                ? "comparing every table"
                : "every change up to " + lsn + " is checked, " + Display.time(status.lag()) + " behind";
        Duration now = result.run().elapsed();
        boolean due =
                lsn != null && now.minus(lastLine).compareTo(showsProgress() ? TERMINAL_INTERVAL : LOG_INTERVAL) >= 0;
        if (due || !lastVerdict.equals(verdict + (lsn == null))) {
            lastVerdict = verdict + (lsn == null);
            lastLine = now;
            console.say(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + verdict + "; " + proof);
        }
        showNewFaults(result);
        if (lsn != null) {
            int shownTables = 0;
            for (WatchStatus.UnprovenTable table : status.unproven()) {
                boolean isNew = !table.reason().equals(reasons.put(table.table(), table.reason()));
                if (isNew && shownTables++ < MAX_TABLES) {
                    console.say("  " + table.table() + " is compared in full, because " + table.reason());
                }
            }
        }
    }

    /** The tables whose error, blockers or number of differences is not what was last shown. */
    private void showNewFaults(Result result) {
        Map<String, List<Object>> now = new HashMap<>();
        int tables = 0;
        for (TableResult table : result.tables()) {
            List<Object> faults = List.of(table.counts().confirmed(), table.schema(), table.namedError());
            now.put(table.table(), faults);
            if (!faults.equals(shown.get(table.table()))
                    && table.status().compareTo(Status.DIFFERENT) >= 0
                    && tables++ < MAX_TABLES) {
                show(table);
            }
        }
        shown = now;
    }

    private void show(TableResult table) {
        table.namedError().ifPresent(console::error);
        table.schema().forEach(detail -> console.say("  " + table.table() + ": " + detail));
        printer.rows("  " + table.table() + ": ", table, MAX_DIFFERENCES);
    }
}

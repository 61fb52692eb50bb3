package io.pgcmp.bench;

import io.pgcmp.bench.Contender.Sample;
import io.pgcmp.internal.text.Units;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Prints each race's figures and targets as Markdown while the run goes on, and at its end the targets missed. */
final class Report {
    private static final List<String> TARGET_COLUMNS = List.of("measure", "figure", "target", "met");

    private final List<List<String>> missed = new ArrayList<>();
    private String race = "";
    private boolean raceIsWrong;
    private boolean raceHasTargets;
    private boolean allRight = true;
    private int targets;

    void begin(String title) {
        race = title;
        System.out.println("\n### " + title);
    }

    void figures(List<Meter.Gauge> gauges, List<Contender> contenders) {
        header(Bench.join(
                List.of("contender", "wall, s", "server CPU, s", "wire", "peak memory, MB", "answer"),
                gauges.stream().map(Meter.Gauge::name).toList()));
        for (Contender each : contenders) {
            List<String> cells = new ArrayList<>(List.of(
                    each.name,
                    number(each.seconds()),
                    number(each.median(Sample::serverSeconds)),
                    Units.size((long) each.median(Sample::wireBytes)),
                    number(each.peakMegabytes()),
                    each.wasWrong() ? "**wrong**" : each.isChecked() ? "right" : "-"));
            for (int i = 0; i < gauges.size(); i++) {
                cells.add(number(each.gauge(i)));
            }
            row(cells);
        }
        raceIsWrong = contenders.stream().anyMatch(Contender::wasWrong);
        raceHasTargets = false;
        allRight &= !raceIsWrong;
    }

    /** One race's failure does not cost the others' figures. */
    void failed(RuntimeException failure) {
        System.out.println("\nThe race failed.");
        System.err.println("bench: error: " + failure.getMessage());
        allRight = false;
        targets++;
        missed.add(List.of(race, "-", "-", "-", "**failed**"));
    }

    void atMost(double limit, String measure, double figure) {
        target(measure, figure, "at most " + number(limit), figure <= limit);
    }

    void atLeast(double limit, String measure, double figure) {
        target(measure, figure, "at least " + number(limit), figure >= limit);
    }

    /** The memory limit that holds whatever the work. */
    void withinMemory(Contender contender) {
        atMost(512, "peak memory of " + contender.name + ", MB", contender.peakMegabytes());
    }

    /** Prints nothing for a figure of a contender that did not run. */
    void target(String measure, double figure, String target, boolean met) {
        if (Double.isNaN(figure)) {
            return;
        }
        if (!raceHasTargets) {
            header(TARGET_COLUMNS);
            raceHasTargets = true;
        }
        List<String> cells =
                List.of(measure, number(figure), target, raceIsWrong ? "**wrong answer**" : met ? "yes" : "**no**");
        row(cells);
        targets++;
        if (raceIsWrong || !met) {
            missed.add(Bench.join(List.of(race), cells));
        }
    }

    /** Returns whether every answer was right. */
    boolean finish() {
        System.out.println("\n## " + (targets - missed.size()) + " of " + targets + " targets met"
                + (allRight ? "" : "; an answer was wrong or a race failed"));
        if (!missed.isEmpty()) {
            header(Bench.join(List.of("race"), TARGET_COLUMNS));
            missed.forEach(Report::row);
        }
        return allRight;
    }

    static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    static String number(double value) {
        return Double.isNaN(value) ? "-" : String.format(Locale.ROOT, Math.abs(value) < 100 ? "%.2f" : "%,.0f", value);
    }

    private static void header(List<String> names) {
        System.out.println();
        row(names);
        row(Collections.nCopies(names.size(), "---"));
    }

    private static void row(List<String> cells) {
        System.out.println("| " + String.join(" | ", cells) + " |");
    }
}

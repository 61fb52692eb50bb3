package io.pgcmp.cli;

import static java.util.Objects.requireNonNull;

import io.pgcmp.Display;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.SignOff;
import io.pgcmp.model.Status;
import java.util.List;
import java.util.StringJoiner;

/** Shows a cut-over on the terminal: what needs attention, how each check ended, and last the verdict. */
record CutoverPrinter(Console console, Request request) {
    private static final int MAX_LEFT_OUT = 10;

    /** Returns the exit code. */
    int show(Result result) {
        SignOff signOff = requireNonNull(result.signOff());
        new ResultPrinter(console, request).details(result);
        console.sayFirst(MAX_LEFT_OUT, "left out: ", signOff.leftOut());
        console.paragraph();
        for (SignOff.CheckOutcome check : signOff.checks()) {
            String outcome = switch (check.status()) {
                case MATCH -> "ok";
                case DIFFERENT -> "BLOCKED";
                case INCONCLUSIVE, ERROR -> "undecided";
            };
            console.sayWrapped(
                    "%-10s %-19s ".formatted(outcome, check.name().toString().replace('_', ' ')), check.detail());
        }
        console.paragraph();
        console.say(verdict(result, signOff));
        return result.status().exitCode();
    }

    private static String verdict(Result result, SignOff signOff) {
        StringJoiner words = new StringJoiner("; ");
        if (result.status() == Status.MATCH) {
            words.add(
                    signOff.rehearsal()
                            ? "the rehearsal found no blocker, and read no rows"
                            : "side 2 holds all that side 1 had at " + signOff.lsn());
        }
        for (Finding.Severity severity :
                List.of(Finding.Severity.BLOCKER, Finding.Severity.UNDECIDED, Finding.Severity.WARNING)) {
            long count = result.findings().stream()
                    .filter(each -> each.severity() == severity)
                    .count();
            if (count > 0) {
                words.add(
                        severity == Finding.Severity.UNDECIDED
                                ? Display.number(count) + " undecided"
                                : ResultPrinter.counted(count, severity.toString()));
            }
        }
        return signOff.verdict(result.status()) + ": " + words + ", in "
                + Display.time(result.run().elapsed());
    }
}

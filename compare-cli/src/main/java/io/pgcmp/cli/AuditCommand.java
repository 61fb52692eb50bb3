package io.pgcmp.cli;

import static io.pgcmp.cli.ResultPrinter.count;

import io.pgcmp.Display;
import io.pgcmp.Pgcmp;
import io.pgcmp.audit.AuditListener;
import io.pgcmp.audit.Audits;
import io.pgcmp.audit.Outcome;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Coverage;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.StringJoiner;

/** {@code pgcmp audit}. It says one line for each audit and replica, and no values, since this goes to a log. */
final class AuditCommand {
    private AuditCommand() {}

    /** Returns the exit code. */
    static int run(Request request, List<String> names, Console console) {
        boolean check = request.get(Audits.CHECK);
        AuditListener listener = new AuditListener() {
            @Override
            public void notice(String message) {
                console.notice(message);
            }

            @Override
            public void ended(Outcome outcome) {
                outcome.errors().forEach(error -> console.error(outcome.name() + ": " + error));
                console.say(outcome.name() + ": " + word(outcome.status(), check) + findings(outcome));
            }
        };
        List<Outcome> outcomes = Pgcmp.audit(request, names, listener, console.stdout());
        Status worst = Outcome.worst(outcomes);
        if (outcomes.size() > 1) {
            long count =
                    outcomes.stream().filter(each -> each.status() == worst).count();
            console.say(word(worst, check) + ": " + count + " of " + outcomes.size() + " comparisons");
        }
        return worst.exitCode();
    }

    private static String word(Status status, boolean check) {
        return check && status == Status.MATCH ? "ready" : status.toString();
    }

    private static String findings(Outcome outcome) {
        Counts counts = outcome.counts();
        Outcome.Change change = outcome.change();
        String text = clause(ResultPrinter.differenceCounts(counts, outcome.schema()));
        if (outcome.narrowed()) {
            text += "; narrowed by its options";
        }
        if (outcome.coverage() != null) {
            text += "; " + words(outcome.coverage());
        }
        if (change != null) {
            StringJoiner changes = new StringJoiner(", ");
            count(changes, change.added(), "new");
            count(changes, change.persisting(), "persisting");
            count(changes, change.gone(), "gone");
            count(changes, change.unchecked(), "unchecked");
            count(changes, change.deselected(), "deselected");
            text += clause(changes);
        }
        StringJoiner size = new StringJoiner(", ");
        count(size, outcome.tables(), outcome.tables() == 1 ? "table" : "tables");
        count(size, counts.rows1(), counts.rows1() == 1 ? "row" : "rows");
        return text + clause(size) + (outcome.folder() == null ? "" : "; " + outcome.folder());
    }

    private static String words(Coverage coverage) {
        Instant oldest = coverage.verifiedAt();
        if (coverage.isComplete() && oldest != null) {
            return "the oldest slice was compared " + Display.time(Duration.between(oldest, Instant.now())) + " ago";
        }
        long runs = coverage.runsNeeded().orElse(0);
        return (int) (100 * coverage.share()) + "% covered"
                + (runs > 1 ? ", and all would take about " + runs + " runs" : "");
    }

    private static String clause(StringJoiner counts) {
        return counts.length() == 0 ? "" : "; " + counts;
    }
}

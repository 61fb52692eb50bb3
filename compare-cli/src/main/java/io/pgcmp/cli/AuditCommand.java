package io.pgcmp.cli;

import io.pgcmp.Pgcmp;
import io.pgcmp.audit.AuditListener;
import io.pgcmp.audit.Audits;
import io.pgcmp.audit.Outcome;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import java.util.List;
import java.util.StringJoiner;

/** {@code pgcmp audit}. It says one line for each audit and replica, and no values, since this goes to a log. */
final class AuditCommand implements Command {
    @Override
    public String name() {
        return "audit";
    }

    @Override
    public String description() {
        return "Run the audits of a configuration file once: those named, else all.";
    }

    @Override
    public List<Option<?>> options() {
        return Audits.OPTIONS;
    }

    @Override
    public String operands() {
        return "NAME";
    }

    @Override
    public int run(Request request, List<String> operands, Console console) {
        console.keepClearOf(request, List.of(Options.HTML, Options.METRICS));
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
        List<Outcome> outcomes = Pgcmp.audit(request, operands, listener, console.stdout());
        Status worst = Outcome.worst(outcomes);
        if (outcomes.size() > 1) {
            long count =
                    outcomes.stream().filter(each -> each.status() == worst).count();
            console.say(word(worst, check) + ": " + count + " of " + outcomes.size() + " comparisons");
        }
        return worst.exitCode();
    }

    @Override
    public void refused(Request partial, List<String> operands, PgcmpException failure, Console console) {
        Pgcmp.recordAuditFailure(partial, failure, console.stdout());
    }

    private static String word(Status status, boolean check) {
        return check && status == Status.MATCH ? "ready" : status.toString();
    }

    private static String findings(Outcome outcome) {
        Counts counts = outcome.counts();
        Outcome.Change change = outcome.change();
        return counted(
                        "changed,missing,extra,unsettled,in the schema",
                        counts.changed(),
                        counts.missing(),
                        counts.extra(),
                        counts.unsettled(),
                        outcome.schema())
                + (change == null
                        ? ""
                        : counted(
                                "new,persisting,gone,unchecked,deselected",
                                change.added(),
                                change.persisting(),
                                change.gone(),
                                change.unchecked(),
                                change.deselected()))
                + counted(
                        (outcome.tables() == 1 ? "table" : "tables") + "," + (counts.rows1() == 1 ? "row" : "rows"),
                        outcome.tables(),
                        counts.rows1())
                + (outcome.folder() == null ? "" : "; " + outcome.folder());
    }

    /** A clause of the numbers that are not zero, each with its word from a comma list. */
    private static String counted(String words, long... numbers) {
        StringJoiner clause = new StringJoiner(", ", "; ", "").setEmptyValue("");
        String[] names = words.split(",", -1);
        for (int i = 0; i < numbers.length; i++) {
            if (numbers[i] > 0) {
                clause.add(ResultPrinter.number(numbers[i]) + " " + names[i]);
            }
        }
        return clause.toString();
    }
}

package io.pgcmp.internal.report;

import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Cause;
import io.pgcmp.model.CauseSum;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The rows of one cause in a sentence, for the terminal, the summary and the page. */
public final class CauseLine {
    private CauseLine() {}

    public static String of(CauseSum sum) {
        String rows = Units.number(sum.rows()) + (sum.rows() == 1 ? " row " : " rows ");
        if (sum.cause() == Cause.WRITTEN_ON_SIDE2) {
            return rows + "written on side 2 by a client, a load or a repair" + writers(sum, "");
        }
        if (sum.cause() == Cause.NOT_APPLIED) {
            return rows + "not applied on side 2" + writers(sum, " on side 1");
        }
        // What removed a row leaves no trace that a query can read.
        return sum.replicated()
                ? rows + "replicated to side 2 that side 1 has deleted or never had"
                : rows + "of unknown cause" + writers(sum, " on " + sum.side());
    }

    private static String writers(CauseSum sum, String where) {
        Instant first = sum.firstCommit();
        Instant last = sum.lastCommit();
        String when = first == null || last == null ? "" : when(time(first), time(last));
        if (sum.transaction() != null) {
            return (sum.rows() == 1 ? ", from" : ", all from") + " transaction " + sum.transaction() + where + when;
        }
        return when.isEmpty() ? "" : ", committed" + where + when;
    }

    private static String when(String first, String last) {
        String day = first.substring(0, first.indexOf(' ') + 1);
        return (first.equals(last) ? " at " + first : " between " + first + " and " + last.replace(day, "")) + " UTC";
    }

    private static String time(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString().replace('T', ' ').replace("Z", "");
    }
}

package io.pgcmp.internal.sql;

import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.text.Log;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.PgcmpException;
import java.util.regex.Pattern;

/** Times one round trip and logs it when it has ended. Keys and values travel as string constants, so none is shown. */
final class StatementLog {
    private static final int MAX_SHOWN_CHARS = 2000;

    /** What every transaction starts with. */
    private static final Pattern SESSION_SETTINGS = Pattern.compile("(SET LOCAL [^;]*; ){10,30}");

    private final Stopwatch stopwatch = Stopwatch.start();
    private final Session session;
    private final String sql;

    StatementLog(Session session, String sql) {
        this.session = session;
        this.sql = sql;
    }

    void succeeded() {
        log("");
    }

    /** The server's message is left out, since it may quote a value. */
    PgcmpException failed(PgcmpException failure) {
        log(" failed (SQLSTATE " + failure.sqlState() + ")");
        return failure;
    }

    private void log(String outcome) {
        if (Log.isEnabled()) {
            long millis = stopwatch.elapsed().toMillis();
            String shown = SESSION_SETTINGS.matcher(Sql.withoutStrings(sql)).replaceFirst("SET LOCAL ...; ");
            String cut = shown.length() > MAX_SHOWN_CHARS ? shown.substring(0, MAX_SHOWN_CHARS) + " ..." : shown;
            Log.debug(
                    "%s, pid %d, %d ms%s: %s",
                    session.side(), session.backendPid(), millis, outcome, cut.replaceAll("\\s+", " "));
        }
    }
}

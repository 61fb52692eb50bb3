package io.pgcmp.catalog;

import io.pgcmp.connect.Fields;
import io.pgcmp.connect.Session;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import io.pgcmp.model.Sql;
import java.util.Optional;

/**
 * The time zone in which a server's replication workers run. The driver sets its own at start-up, which hides the
 * server's, so it is looked up where the server would find it.
 *
 * @param guessed whether nothing but {@code log_timezone} could be read
 */
public record Zone(String name, String source, boolean guessed) {
    private static final String STORED = """
            SELECT (SELECT substr(setting, length('timezone=') + 1) FROM pg_db_role_setting, unnest(setconfig) setting
                    WHERE setting ILIKE 'timezone=%' AND setdatabase IN (0, d.oid)
                      AND (setrole = 0 OR setrole IN (SELECT subowner FROM pg_subscription WHERE subdbid = d.oid))
                    ORDER BY setrole = 0, setdatabase = 0 LIMIT 1) AS zone,
                   has_table_privilege('pg_file_settings', 'SELECT')
                     AND has_function_privilege('pg_show_all_file_settings()', 'EXECUTE') AS reads_settings,
                   has_function_privilege('pg_read_file(text)', 'EXECUTE') AS reads_files,
                   current_setting('log_timezone') AS log_zone
            FROM pg_database d WHERE d.datname = current_database()""";
    private static final String COMMAND_LINE =
            "substring(pg_read_file('postmaster.opts') FROM '(?i).*\"(?:--|-c)?timezone=([^\"]+)')";
    private static final String FILES =
            "(SELECT setting FROM pg_file_settings WHERE lower(name) = 'timezone' AND applied ORDER BY seqno DESC LIMIT 1)";

    /** {@code --timezone} names side 2's zone. It stands for side 1's only where that would be a guess. */
    public static Zone of(Session session, Request options) {
        Optional<Zone> given =
                options.find(Options.TIMEZONE).map(name -> named(session, name, "given with --timezone", false));
        if (given.isPresent() && session.side() == Side.TWO) {
            return given.get();
        }
        Zone own = read(session);
        return own.guessed ? given.orElse(own) : own;
    }

    private static Zone read(Session session) {
        Fields stored = session.one(STORED);
        String zone = stored.optional("zone");
        if (zone != null) {
            return named(session, zone, "the setting of its database or role", false);
        }
        if (!stored.flag("reads_settings")) {
            return named(session, stored.text("log_zone"), "a guess from log_timezone", true);
        }
        String sources = (stored.flag("reads_files") ? COMMAND_LINE + ", " : "") + FILES;
        return named(
                session,
                session.one("SELECT coalesce(" + sources + ", 'GMT') AS zone").text("zone"),
                "its configuration",
                false);
    }

    /** Has the server check the name and spell it in its own way, which turns {@code 5} into {@code <+05>-05}. */
    private static Zone named(Session session, String name, String source, boolean guessed) {
        String sql = "SELECT set_config('TimeZone', " + Sql.literal(name) + ", true) AS zone; SET LOCAL TimeZone = UTC";
        return new Zone(session.one(sql).text("zone"), source, guessed);
    }
}

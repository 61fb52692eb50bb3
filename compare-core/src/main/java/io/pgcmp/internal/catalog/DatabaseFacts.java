package io.pgcmp.internal.catalog;

import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What few plans need to know of a database. Each fact is read when first asked for, in the open transaction. */
public final class DatabaseFacts {
    /** A setting's value, and in words where it comes from. */
    public record Setting(String value, String source) {}

    /**
     * What {@code lc_monetary} makes of the integer that a {@code money} value stores.
     *
     * @param digits how many of its digits come after the decimal point
     * @param printsLikeC whether its text is that of the C locale, in which pgcmp's sessions print
     */
    public record MoneyFormat(int digits, boolean printsLikeC) {}

    /** In the order in which the server prefers them. A row without a role is for all roles. */
    private static final String STORED = """
            SELECT (SELECT rolname FROM pg_roles WHERE oid = setrole) AS role, substr(setting, strpos(setting, '=') + 1) AS value
            FROM pg_db_role_setting, unnest(setconfig) setting
            WHERE lower(split_part(setting, '=', 1)) = '%s'
              AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
            ORDER BY setrole = 0, setdatabase = 0""";

    /** The driver or pgcmp's own role may have set the parameter at login, which hides the server's value. */
    private static final String CONFIGURED = """
            SAVEPOINT probe; SET LOCAL %1$s TO DEFAULT;
            SELECT setting, boot_val, source IN ('default', 'configuration file', 'command line') AS is_servers,
                   has_table_privilege('pg_file_settings', 'SELECT')
                     AND has_function_privilege('pg_show_all_file_settings()', 'EXECUTE') AS reads_settings,
                   has_function_privilege('pg_read_file(text)', 'EXECUTE') AS reads_files
            FROM pg_settings WHERE lower(name) = '%1$s'; ROLLBACK TO probe; RELEASE probe""";

    private static final String COMMAND_LINE =
            "substring(pg_read_file('postmaster.opts') FROM '(?i).*\"(?:--|-c)?%s=([^\"]+)'), ";
    private static final String FILES = """
            SELECT coalesce(%s(SELECT setting FROM pg_file_settings WHERE lower(name) = '%s' AND applied
                               ORDER BY seqno DESC LIMIT 1), %s) AS value""";

    private static final String UNDER_SETTING =
            "SAVEPOINT probe; SET LOCAL %s = %s; SELECT %s; ROLLBACK TO probe; RELEASE probe";

    private static final String USABLE_COLLATIONS = """
            ARRAY(SELECT oid FROM pg_collation WHERE has_schema_privilege(collnamespace, 'USAGE')
                    AND collencoding IN (-1, pg_char_to_encoding(getdatabaseencoding())))""";

    private static final String GENERATION = """
            SELECT pg_get_expr(adbin, adrelid) AS expression
            FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum WHERE adrelid = %d AND attname = %s""";

    private final Supplier<Session> session;
    private final Map<String, List<ResultRow>> answers = new HashMap<>();

    public DatabaseFacts(Supplier<Session> session) {
        this.session = session;
    }

    /** The roles that have a setting of their own for a parameter, which is named in lower case. */
    public List<String> rolesThatSet(String parameter) {
        return ask(STORED.formatted(parameter)).stream()
                .flatMap(row -> Stream.ofNullable(row.optional("role")))
                .toList();
    }

    /** What a session of this role starts with, or of one without settings if null. Empty if it cannot be read. */
    public Optional<Setting> setting(String parameter, @Nullable String role) {
        return ask(STORED.formatted(parameter)).stream()
                .filter(row -> row.optional("role") == null || row.text("role").equals(role))
                .findFirst()
                .map(row -> new Setting(row.text("value"), "the setting of its database or role"))
                .or(() -> configured(parameter).map(value -> new Setting(value, "its configuration")));
    }

    private Optional<String> configured(String parameter) {
        ResultRow row = ask(CONFIGURED.formatted(parameter)).get(0);
        if (row.flag("is_servers")) {
            return Optional.of(row.text("setting"));
        }
        if (!row.flag("reads_settings")) {
            return Optional.empty();
        }
        String commandLine = row.flag("reads_files") ? COMMAND_LINE.formatted(parameter) : "";
        String sql = FILES.formatted(commandLine, parameter, Sql.literal(row.text("boot_val")));
        return Optional.of(ask(sql).get(0).text("value"));
    }

    /** Has the server check the name and spell it in its own way, which turns {@code 5} into {@code <+05>-05}. */
    public String zoneName(String name) {
        return under("TimeZone", name, "current_setting('TimeZone') AS zone").text("zone");
    }

    public MoneyFormat moneyFormat(String locale) {
        ResultRow row =
                under("lc_monetary", locale, "scale(0::money::numeric) AS digits, (-1234.5)::money::text AS sample");
        return new MoneyFormat((int) row.number("digits"), row.text("sample").equals("-$1,234.50"));
    }

    /** The collations that the role can use, by their names in SQL. */
    public Map<String, Collation> collations() {
        Map<String, Collation> named = new LinkedHashMap<>();
        ask(Collation.query(session.get().majorVersion(), USABLE_COLLATIONS))
                .forEach(row -> named.put(row.text("name"), Collation.of(row)));
        return named;
    }

    /** The expression of a generated column, with this side's own names in it. */
    public String generation(Table table, Column column) {
        String sql = GENERATION.formatted(
                table.relation().oid(), Sql.literal(table.columnNames().onSide2(column.name())));
        return ask(sql).get(0).text("expression");
    }

    private ResultRow under(String parameter, String value, String fields) {
        return ask(UNDER_SETTING.formatted(parameter, Sql.literal(value), fields))
                .get(0);
    }

    private List<ResultRow> ask(String sql) {
        return answers.computeIfAbsent(sql, session.get()::query);
    }
}

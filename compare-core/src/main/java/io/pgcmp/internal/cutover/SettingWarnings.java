package io.pgcmp.internal.cutover;

import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.Pair;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Warns of what makes the same rows behave otherwise on side 2: settings, and the library that sorts text. */
final class SettingWarnings {
    /** A role or the database, or both, may be absent: then the setting holds for all. */
    private static final String SETTINGS = """
            SELECT coalesce(rolname, '') AS role, setdatabase <> 0 AS here, split_part(entry, '=', 1) AS name,
                   substr(entry, strpos(entry, '=') + 1) AS value
            FROM pg_db_role_setting LEFT JOIN pg_roles r ON r.oid = setrole, unnest(setconfig) entry
            WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()));
            SELECT ARRAY(SELECT rolname::text FROM pg_roles) AS roles""";

    /** The columns for a provider and a version came with 15. The encoding and the locale are among the definitions. */
    private static final String LOCALE = """
            SELECT fact.* FROM pg_database d, to_jsonb(d) j, LATERAL (VALUES
                ('locale provider', CASE j ->> 'datlocprovider' WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END),
                ('collation version', j ->> 'datcollversion')) fact(name, value)
            WHERE datname = current_database() AND value IS NOT NULL
            UNION ALL SELECT 'version of collation ' || quote_ident(collname), collversion FROM pg_collation c
            WHERE collversion IS NOT NULL AND c.oid IN (SELECT attcollation FROM pg_attribute WHERE NOT attisdropped)""";

    /** The server quotes each element of these itself, so each is a constant of its own. */
    private static final Set<String> LISTS =
            Set.of("search_path", "temp_tablespaces", "session_preload_libraries", "local_preload_libraries");

    private static final Pattern LIST_ELEMENT = Pattern.compile("\"((?:[^\"]|\"\")*+)\"|[^,\\s]++");

    private record SettingKey(String role, boolean here, String name) {}

    private record SideSettingFacts(Map<SettingKey, String> settings, List<String> roles, Map<String, String> locale) {}

    private SettingWarnings() {}

    static List<Finding> find(SessionPair sessions, SessionSettings settings, String database2) {
        Pair<SideSettingFacts> sides = sessions.both(session -> read(session, settings));
        List<Finding> findings = new ArrayList<>();
        Set<SettingKey> keys = new LinkedHashSet<>(sides.side1().settings.keySet());
        keys.addAll(sides.side2().settings.keySet());
        for (SettingKey key : keys) {
            Pair<Optional<String>> values = sides.map(side -> Optional.ofNullable(side.settings.get(key)));
            // A write freeze may be made so, and side 2 must not follow it.
            boolean freeze = key.name.equals("default_transaction_read_only")
                    && values.side2().isEmpty();
            if (!values.same()
                    && !freeze
                    && (key.role.isEmpty() || sides.both(side -> side.roles.contains(key.role)))) {
                findings.add(setting(key, values, database2));
            }
        }
        sides.side1().locale.forEach((name, one) -> {
            String two = sides.side2().locale.get(name);
            if (two != null && !two.equals(one)) {
                String detail = "the " + name + " is " + one + " on side 1 and " + two + " on side 2";
                String remedy =
                        "Test what depends on how text sorts and compares, or create side 2's database as side 1's is.";
                findings.add(Finding.warning(ObjectKind.DATABASE, database2, detail, remedy));
            }
        });
        return findings;
    }

    private static SideSettingFacts read(Session session, SessionSettings settings) {
        List<List<ResultRow>> results = session.begin(settings, SETTINGS + "; " + LOCALE + "; COMMIT");
        Map<SettingKey, String> values = new LinkedHashMap<>();
        for (ResultRow row : results.get(0)) {
            values.put(new SettingKey(row.text("role"), row.flag("here"), row.text("name")), row.text("value"));
        }
        Map<String, String> locale = new LinkedHashMap<>();
        results.get(2).forEach(row -> locale.put(row.text("name"), row.text("value")));
        return new SideSettingFacts(values, results.get(1).get(0).list("roles"), locale);
    }

    /** Applications keep secrets in settings of their own, whose names have a dot. Their values are never shown. */
    private static Finding setting(SettingKey key, Pair<Optional<String>> values, String database2) {
        boolean secret = key.name.contains(".");
        Pair<String> shown = values.map(
                side -> side.map(value -> secret ? "set" : Sql.literal(value)).orElse("not set"));
        String role = key.role.isEmpty() ? "ALL" : Sql.name(key.role);
        String database = "DATABASE " + Sql.name(database2);
        String target =
                key.role.isEmpty() && key.here ? database : "ROLE " + role + (key.here ? " IN " + database : "");
        String name = Stream.of(key.name.split("\\.", -1)).map(Sql::name).collect(Collectors.joining("."));
        String action = values.side1()
                .map(value -> "SET " + name + " = " + (secret ? "<side 1's value>" : constants(key.name, value)))
                .orElse("RESET " + name);
        String detail = shown.same()
                ? "has another value on side 2"
                : "is " + shown.side1() + " on side 1 and " + shown.side2() + " on side 2";
        String owner = key.role.isEmpty() ? "the database" : "role " + role;
        String remedy = "ALTER " + target + " " + action;
        return Finding.warning(ObjectKind.SETTING, key.name, "for " + owner + " it " + detail, remedy);
    }

    private static String constants(String name, String value) {
        if (!LISTS.contains(name)) {
            return Sql.literal(value);
        }
        return LIST_ELEMENT
                .matcher(value)
                .results()
                .map(found -> Sql.literal(
                        found.group(1) == null ? found.group() : found.group(1).replace("\"\"", "\"")))
                .reduce((list, next) -> list + ", " + next)
                .orElse("''");
    }
}

package io.pgcmp.internal.sql;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.text.Sql;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What makes both servers print and read values alike. All of it is {@code SET LOCAL}, so nothing outlives the
 * transaction, which keeps it safe behind a transaction pooler.
 *
 * @param searchPath the schemas to search after {@code pg_catalog}; null leaves the role's own path in place
 */
public record SessionSettings(String timeZone, @Nullable List<String> searchPath, Duration lockTimeout) {
    private static final List<String> COMMON_SETTINGS = List.of(
            "DateStyle = 'ISO, MDY'",
            "IntervalStyle = postgres",
            "bytea_output = hex",
            "extra_float_digits = 3",
            "lc_monetary = 'C'",
            "quote_all_identifiers = off",
            "standard_conforming_strings = on",
            "array_nulls = on",
            "xmloption = content",
            // Rows that a policy would hide become an error.
            "row_security = off",
            "statement_timeout = 0",
            "idle_in_transaction_session_timeout = 0",
            "jit = off",
            // Rows are looked up one by one.
            "enable_indexscan = on",
            // A query takes parallel workers only when it has been granted a share of --jobs.
            "max_parallel_workers_per_gather = 0");

    public static SessionSettings plain(Duration lockTimeout) {
        return new SessionSettings("UTC", List.of(), lockTimeout);
    }

    public SessionSettings withLockTimeout(Duration timeout) {
        return new SessionSettings(timeZone, searchPath, timeout);
    }

    public SessionSettings withTimeZone(String zone) {
        return new SessionSettings(zone, searchPath, lockTimeout);
    }

    /** The statements that apply these settings to the open transaction. None of them takes a snapshot. */
    public String sql(int majorVersion) {
        List<String> settings = new ArrayList<>(COMMON_SETTINGS);
        settings.add("TimeZone = " + Sql.literal(timeZone));
        settings.add("lock_timeout = " + lockTimeout.toMillis());
        if (searchPath != null) {
            settings.add("search_path = pg_catalog"
                    + searchPath.stream().map(schema -> ", " + Sql.name(schema)).collect(joining()));
        }
        if (majorVersion >= 17) {
            settings.add("transaction_timeout = 0");
        }
        return settings.stream().map(setting -> "SET LOCAL " + setting + "; ").collect(joining());
    }
}

package io.pgcmp.internal.catalog;

import io.pgcmp.internal.sql.ResultRow;
import org.jspecify.annotations.Nullable;

/**
 * How a column's text sorts.
 *
 * @param provider {@code glibc}, {@code ICU} or {@code builtin}
 * @param characters the locale that tells letters and their case, which glibc keeps apart from that for sorting
 * @param version of the library now in use; null where the server cannot tell
 * @param stale whether indexes may have been built under another version
 */
public record Collation(
        String provider,
        String locale,
        String characters,
        @Nullable String version,
        boolean stale) {
    /** The columns that name the provider and locale come and go between versions, so they are read by name. */
    private static final String QUERY = """
            SELECT c.oid, format('%%s.%%I', c.collnamespace::regnamespace, c.collname) AS name,
                   coalesce(j ->> 'collprovider', j ->> 'datlocprovider', 'c') AS provider,
                   concat_ws(' ', coalesce(j ->> 'colllocale', j ->> 'colliculocale', j ->> 'collcollate',
                                           j ->> 'datlocale', j ->> 'daticulocale', j ->> 'datcollate'),
                             j ->> 'collicurules', j ->> 'daticurules',
                             CASE WHEN NOT c.collisdeterministic THEN 'nondeterministic' END) AS locale,
                   coalesce(j ->> 'colllocale', j ->> 'colliculocale', j ->> 'datlocale', j ->> 'daticulocale',
                            j ->> 'collctype', j ->> 'datctype', '') AS characters,
                   coalesce(j ->> 'collversion', j ->> 'datcollversion') AS recorded,
                   CASE WHEN c.collprovider = 'd' THEN %s ELSE pg_collation_actual_version(c.oid) END AS version
            FROM pg_collation c, pg_database d,
                 LATERAL (SELECT CASE WHEN c.collprovider = 'd' THEN to_jsonb(d) ELSE to_jsonb(c) END) described(j)
            WHERE d.datname = current_database() AND c.oid = ANY (%s)""";

    static String query(int majorVersion, String oids) {
        return QUERY.formatted(majorVersion >= 15 ? "pg_database_collation_actual_version(d.oid)" : "NULL", oids);
    }

    static Collation of(ResultRow row) {
        String provider = switch (row.text("provider")) {
            case "i" -> "ICU";
            case "b" -> "builtin";
            default -> "glibc";
        };
        String version = row.optional("version");
        String recorded = row.optional("recorded");
        boolean stale = recorded != null && !recorded.equals(version);
        return new Collation(provider, row.text("locale"), row.text("characters"), version, stale);
    }

    /** Whether the two are certain to put all texts of one encoding in the same order. */
    public boolean ordersLike(Collation other) {
        return (bytewise() && other.bytewise()) || (version != null && !stale && equals(other));
    }

    /** Whether every operation on text gives the same result under both, as far as the servers tell their versions. */
    public boolean worksLike(Collation other) {
        return rules().equals(other.rules())
                && (version == null || other.version == null || version.equals(other.version));
    }

    /** Whether only the same bytes are equal under it. */
    public boolean deterministic() {
        return !locale.endsWith(" nondeterministic");
    }

    /** A database may spell as {@code en_US.UTF-8} what a collation has as {@code en_US.utf8}. */
    private String rules() {
        return (provider + " " + locale + " " + characters)
                .replace("POSIX", "C")
                .replaceAll("(?i)utf-?8", "utf8")
                .replace('_', '-');
    }

    private boolean bytewise() {
        return provider.equals("builtin")
                || (provider.equals("glibc") && (locale.equals("C") || locale.equals("POSIX")));
    }

    @Override
    public String toString() {
        return locale + " (" + provider + (version == null ? "" : " " + version) + ")";
    }
}

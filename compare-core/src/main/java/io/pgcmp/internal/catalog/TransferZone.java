package io.pgcmp.internal.catalog;

/**
 * The time zone in which replication printed or read timestamps.
 *
 * @param source in words, where it comes from
 */
public record TransferZone(String name, String source) {
    /** Whether the two are one zone, counting the names of UTC as one. */
    public boolean sameAs(TransferZone other) {
        return name.equals(other.name) || (isUtc() && other.isUtc());
    }

    private boolean isUtc() {
        return name.matches("(Etc/)?(UTC|UCT|GMT|Universal|Zulu|Greenwich)");
    }
}

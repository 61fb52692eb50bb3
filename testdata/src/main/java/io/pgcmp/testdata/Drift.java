package io.pgcmp.testdata;

/** What was planted on side 2: the answer that a comparison must give. */
public record Drift(long changed, long missing, long extra) {
    public long total() {
        return changed + missing + extra;
    }
}

package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.repair.sql.RowDigests;
import io.pgcmp.internal.text.TextTuple;

/** The versions of the rows under one key, added up. */
final class RowVersions {
    private long sum;
    private long sumWithXmax;
    private boolean hasXmax;

    /** Takes a row that ends in the fields of {@link ColumnMapping#versionSql}. */
    void add(TextTuple row) {
        long version = RowDigests.mixed(Long.parseLong(requireNonNull(row.get(row.size() - 2))));
        long xmax = Long.parseLong(requireNonNull(row.get(row.size() - 1)));
        sum += version;
        sumWithXmax += RowDigests.mixed(version + xmax);
        hasXmax |= xmax != 0;
    }

    /** Whether some transaction has deleted, updated or locked one of the rows. */
    boolean hasXmax() {
        return hasXmax;
    }

    long sum(boolean withXmax) {
        return withXmax ? sumWithXmax : sum;
    }
}

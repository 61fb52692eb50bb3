package io.pgcmp.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A result's differences by cause. They are read once, when first asked for. Thread-safe. */
public final class CauseSums {
    private final List<TableResult> tables;
    private @Nullable List<CauseSum> sums;

    CauseSums(List<TableResult> tables) {
        this.tables = tables;
    }

    /** Those with a cause come first. A table whose causes were not looked for is left out. */
    public synchronized List<CauseSum> list() {
        if (sums == null) {
            sums = CauseSum.of(tables);
        }
        return sums;
    }
}

package io.pgcmp.repair;

import io.pgcmp.internal.repair.sql.KeyEdits;
import io.pgcmp.internal.repair.sql.RowEdit;
import java.util.List;

/** How many rows were written in each way. A sequence that was moved counts as updated. */
public record Written(long inserted, long updated, long deleted) {
    public static final Written NONE = new Written(0, 0, 0);

    public static Written of(List<KeyEdits> keys) {
        Written all = NONE;
        for (KeyEdits key : keys) {
            for (RowEdit edit : key.edits()) {
                all = all.plus(
                        switch (edit.kind()) {
                            case INSERT -> new Written(1, 0, 0);
                            case UPDATE, REPLACE -> new Written(0, 1, 0);
                            case DELETE -> new Written(0, 0, 1);
                        });
            }
        }
        return all;
    }

    public Written plus(Written other) {
        return new Written(inserted + other.inserted, updated + other.updated, deleted + other.deleted);
    }

    public long total() {
        return inserted + updated + deleted;
    }
}

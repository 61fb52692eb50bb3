package io.pgcmp.internal.repair.sql;

import io.pgcmp.repair.Written;
import java.util.List;

/**
 * The writes under one key, which are all made or none.
 *
 * @param present the digests of all the rows that side 2 was seen to have under the key
 */
public record KeyEdits(RowDigests present, List<RowEdit> edits) {
    public static Written count(List<KeyEdits> keys) {
        Written all = Written.NONE;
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
}

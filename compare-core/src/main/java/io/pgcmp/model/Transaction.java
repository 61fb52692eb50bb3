package io.pgcmp.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The transaction that wrote one side's row.
 *
 * @param id the row's {@code xmin}
 * @param committed null where the server does not tell. For what an apply worker wrote, it is the publisher's time
 * @param local whether it had no replication origin; null where the server does not tell
 * @param origin the name of its replication origin; null if it had none, or that is not known or was dropped since
 */
public record Transaction(
        long id,
        @Nullable Instant committed,
        @Nullable Boolean local,
        @Nullable String origin) {

    /** One of which only the ID is known. */
    public static Transaction of(long id) {
        return new Transaction(id, null, null, null);
    }
}

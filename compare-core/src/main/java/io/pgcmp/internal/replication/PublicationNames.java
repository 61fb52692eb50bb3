package io.pgcmp.internal.replication;

import java.util.List;

/** The names of some publications, or of some of pglogical's replication sets. */
public record PublicationNames(Engine engine, List<String> names) {
    /** What does the replicating. */
    public enum Engine {
        NATIVE,
        PGLOGICAL,
        /** An extension whose subscriptions pgcmp cannot read. It may feed any table from anywhere. */
        OPAQUE
    }
}

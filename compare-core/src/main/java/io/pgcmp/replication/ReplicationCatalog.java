package io.pgcmp.replication;

import io.pgcmp.connect.Session;
import java.util.List;

/** What one database says of its own part in replication. */
public record ReplicationCatalog(List<Subscription> subscriptions, Publisher publisher) {
    /** Reads in the session's open transaction. */
    public static ReplicationCatalog read(Session session) {
        return new ReplicationCatalog(Subscription.read(session), Publisher.read(session));
    }

    /** Whether the database neither subscribes nor publishes. */
    public boolean isEmpty() {
        return subscriptions.isEmpty() && publisher.publications().isEmpty();
    }
}

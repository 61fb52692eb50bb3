package io.pgcmp.internal.replication;

import io.pgcmp.internal.text.TableName;
import java.util.List;
import java.util.function.Predicate;

/**
 * What the user said about replication. Names are as they were typed.
 *
 * @param settlesByTime whether {@code --settle} was given for a table
 */
public record ReplicationOptions(
        List<String> subscriptions, List<String> publications, boolean asIs, Predicate<TableName> settlesByTime) {}

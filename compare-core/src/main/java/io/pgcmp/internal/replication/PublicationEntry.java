package io.pgcmp.internal.replication;

import io.pgcmp.internal.replication.PublicationNames.Engine;
import io.pgcmp.internal.text.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One table as one publication sends it.
 *
 * @param columns null where all that are not generated are sent
 * @param rowFilter null where all rows are sent
 * @param restricted whether it has a row filter or a column list
 * @param leftOut the kinds of change that the publication does not send, such as {@code deletes}
 */
public record PublicationEntry(
        Engine engine,
        String publication,
        TableName table,
        @Nullable List<String> columns,
        @Nullable String rowFilter,
        boolean restricted,
        List<String> leftOut) {}

package io.pgcmp.repair;

import io.pgcmp.model.Result;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a repair did, or put into its script. The caller closes it.
 *
 * @param written for each table with any, the rows written
 * @param remaining the differences that side 2 still has, with the reasons among each table's notes
 * @param file the journal of a repair that was applied, else the script; null if no journal was needed
 */
public record Repaired(
        Map<String, Written> written,
        Result remaining,
        @Nullable Path file) implements AutoCloseable {
    @Override
    public void close() {
        remaining.close();
    }
}

package io.pgcmp.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * One of this package's SQL files. A line that ends in {@code -- since N} is left out on older servers. The psql
 * variable {@code :common_version} is the older side's major version, {@code :batch} counts from 0 to below
 * {@code :batches}, and {@code :unselected} is a subquery of the OIDs of the tables and views that are left out.
 */
record CatalogQuery(String text) {
    private static final String SINCE = "-- since ";

    static CatalogQuery named(String name) {
        try (InputStream in = requireNonNull(CatalogQuery.class.getResourceAsStream(name + ".sql"), name)) {
            return new CatalogQuery(new String(in.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw PgcmpException.io("read the query \"" + name + "\"", e);
        }
    }

    boolean isBatched() {
        return text.contains(":batches");
    }

    CatalogQuery forServer(int version, int commonVersion, List<String> unselectedOids) {
        return new CatalogQuery(text.lines()
                .filter(line -> !line.strip().startsWith("--") && since(line) <= version)
                .collect(joining("\n", "", "\n"))
                .replace(":common_version", Integer.toString(commonVersion))
                .replace(":unselected", "(SELECT unnest('{" + String.join(",", unselectedOids) + "}'::oid[]))"));
    }

    String batch(int batch, int batches) {
        return text.replace(":batches", Integer.toString(batches)).replace(":batch", Integer.toString(batch));
    }

    private static int since(String line) {
        int at = line.indexOf(SINCE);
        return at < 0 ? 0 : Integer.parseInt(line.substring(at + SINCE.length()));
    }
}

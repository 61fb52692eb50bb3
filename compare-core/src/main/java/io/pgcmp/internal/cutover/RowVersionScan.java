package io.pgcmp.internal.cutover;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.run.ConnectedRun;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the tables that have been written to since a snapshot. An insert or an update makes a row version in a new
 * place, and a delete hides one. No place is used again while the snapshot is held. So a table is unchanged just if the
 * places of its rows are the same in that snapshot and now, which costs two scans that read no column.
 */
record RowVersionScan(ConnectedRun run, CutoverScope scope, SessionSettings settings) {
    private static final int MAX_TABLES_A_TRANSACTION = 50;
    private static final long MAX_BYTES_A_TRANSACTION = 32 << 20;

    private static final String SIZES =
            "SELECT oid, coalesce(pg_relation_size(oid), 0) AS bytes FROM unnest(%s::oid[]) oid";

    private static final String PLACES =
            "SELECT tableoid, count(*) || ' ' || sum(hashtidextended(ctid, 0)) AS places FROM %s GROUP BY 1";

    /** The table itself, or the partitioned table through which the role may read it. */
    private Optional<ScopedRelation> source(Side side, ScopedRelation table) {
        return scope.withAncestors(side, table)
                .filter(ScopedRelation::isReadable)
                .findFirst();
    }

    /**
     * Those of the tables that have changed. One that has no {@link #source} is passed over.
     *
     * @param maxBytes how much to read at most, smallest table first
     */
    List<ScopedRelation> changed(HeldSnapshot since, List<ScopedRelation> tables, long maxBytes) {
        Map<ScopedRelation, Long> sources = sizesOfSources(since.side(), tables);
        ToLongFunction<ScopedRelation> bytes = source -> requireNonNull(sources.get(source));
        List<ScopedRelation> read = new ArrayList<>();
        long total = 0;
        for (ScopedRelation source : sources.keySet().stream()
                .sorted(Comparator.comparingLong(bytes))
                .toList()) {
            total += bytes.applyAsLong(source);
            if (total <= maxBytes) {
                read.add(source);
            }
        }
        List<List<ScopedRelation>> batches = new ArrayList<>();
        Spool.inBatches(read, MAX_TABLES_A_TRANSACTION, MAX_BYTES_A_TRANSACTION, bytes, batches::add);
        Set<Long> changed = ConcurrentHashMap.newKeySet();
        WorkerPool.run(
                () -> run.jobs(scope.plan()),
                failure -> {},
                pool -> batches.forEach(batch -> pool.submit(() -> changed.addAll(compare(since, batch)))));
        return tables.stream().filter(table -> changed.contains(table.oid())).toList();
    }

    private Map<ScopedRelation, Long> sizesOfSources(Side side, List<ScopedRelation> tables) {
        Map<Long, Long> sizes = new HashMap<>();
        String sql = SIZES.formatted(
                Sql.array(tables.stream().map(ScopedRelation::oid).toList()));
        run.retry()
                .with("the tables' sizes", sessions -> sessions.get(side).once(settings, sql))
                .forEach(row -> sizes.put(row.number("oid"), row.number("bytes")));
        Map<ScopedRelation, Long> sources = new LinkedHashMap<>();
        for (ScopedRelation table : tables) {
            source(side, table)
                    .ifPresent(source -> sources.merge(source, sizes.getOrDefault(table.oid(), 0L), Long::sum));
        }
        return sources;
    }

    /** An inheritance parent is read with its children, since the role may have no right to them by their own names. */
    private Set<Long> compare(HeldSnapshot since, List<ScopedRelation> sources) {
        String sql = sources.stream()
                .map(source -> PLACES.formatted(source.name().sql()))
                .collect(Collectors.joining(" UNION ALL "));
        return run.retry().with("the tables' row versions", sessions -> {
            Session session = sessions.get(since.side());
            Map<Long, String> before =
                    places(session, "SET TRANSACTION SNAPSHOT " + Sql.literal(since.id()) + "; " + sql);
            Map<Long, String> now = places(session, sql);
            return Stream.concat(before.keySet().stream(), now.keySet().stream())
                    .filter(table -> !Objects.equals(before.get(table), now.get(table)))
                    .collect(Collectors.toSet());
        });
    }

    private Map<Long, String> places(Session session, String sql) {
        Map<Long, String> places = new HashMap<>();
        session.once(settings, sql).forEach(row -> places.put(row.number("tableoid"), row.text("places")));
        return places;
    }
}

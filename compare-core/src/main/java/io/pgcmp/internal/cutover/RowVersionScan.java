package io.pgcmp.internal.cutover;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.run.ConnectedRun;
import io.pgcmp.internal.sql.ResultRow;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the tables that have been written to since a snapshot. An insert or an update makes a row version in a new
 * place, and a delete hides one. No place is used again while the snapshot is held. So a table is unchanged just if the
 * places of its rows are the same in that snapshot and now, which costs two scans that read no column.
 */
final class RowVersionScan {
    private static final int MAX_TABLES_A_TRANSACTION = 50;
    private static final long MAX_BYTES_A_TRANSACTION = 32 << 20;

    private static final String SIZES =
            "SELECT oid, coalesce(pg_relation_size(oid), 0) AS bytes FROM unnest(%s::oid[]) oid";

    private static final String PLACES =
            "SELECT tableoid, count(*) || ' ' || sum(hashtidextended(ctid, 0)) AS places FROM %s GROUP BY 1";

    private final ConnectedRun run;
    private final CutoverScope scope;
    private final SessionSettings settings;

    RowVersionScan(ConnectedRun run, CutoverScope scope, SessionSettings settings) {
        this.run = run;
        this.scope = scope;
        this.settings = settings;
    }

    /** The table itself, or the partitioned table through which the role may read it. */
    Optional<ScopedRelation> source(Side side, ScopedRelation table) {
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
        List<ScopedRelation> chosen = new ArrayList<>(sources.keySet());
        chosen.sort(Comparator.comparing(sources::get));
        long total = 0;
        int count = 0;
        while (count < chosen.size() && (total += requireNonNull(sources.get(chosen.get(count)))) <= maxBytes) {
            count++;
        }
        List<ScopedRelation> read = chosen.subList(0, count);
        Set<Long> changed = ConcurrentHashMap.newKeySet();
        WorkerPool.run(
                () -> run.jobs(scope.plan()),
                failure -> {},
                pool -> Spool.inBatches(
                        read,
                        MAX_TABLES_A_TRANSACTION,
                        MAX_BYTES_A_TRANSACTION,
                        each -> requireNonNull(sources.get(each)),
                        batch -> {
                            String sql = batch.stream()
                                    .map(RowVersionScan::query)
                                    .collect(Collectors.joining(" UNION ALL "));
                            pool.submit(() -> changed.addAll(run.retry()
                                    .with(
                                            "the tables' row versions",
                                            sessions -> compare(sessions.get(since.side()), since, sql))));
                        }));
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
    private static String query(ScopedRelation source) {
        return PLACES.formatted(source.name().sql());
    }

    private Set<Long> compare(Session session, HeldSnapshot since, String sql) {
        Map<Long, String> before =
                places(session.once(settings, "SET TRANSACTION SNAPSHOT " + Sql.literal(since.id()) + "; " + sql));
        Map<Long, String> now = places(session.once(settings, sql));
        return Stream.concat(before.keySet().stream(), now.keySet().stream())
                .filter(table -> !Objects.equals(before.get(table), now.get(table)))
                .collect(Collectors.toSet());
    }

    private static Map<Long, String> places(List<ResultRow> rows) {
        Map<Long, String> places = new HashMap<>();
        rows.forEach(row -> places.put(row.number("tableoid"), row.text("places")));
        return places;
    }
}

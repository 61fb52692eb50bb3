package io.pgcmp.internal.scan.digest;

import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.scan.SliceScan;
import io.pgcmp.internal.scan.digest.CoarseSums.FoundRow;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Pair;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Finds differing rows by their {@link KeyHint}s, without reading the heap again. */
final class HintSearch {
    /** Fetching one row through an index takes about as long as scanning so much of the heap. */
    private static final long FETCH_BYTES = 16 << 10;

    private static final long MAX_LISTED_KEYS = 250_000;

    /** The client tries this many integers against their hints in about a tenth of a second. */
    private static final double MAX_TRIED_KEYS = 2e7;

    private final SliceScan scan;
    private final TablePlan plan;
    private final CoarseSums coarse;
    private final KeyIndexScan index;

    HintSearch(SliceScan scan, CoarseSums coarse) {
        this.scan = scan;
        this.coarse = coarse;
        plan = scan.plan();
        index = new KeyIndexScan(scan.slice());
    }

    /** Tries each way, the cheapest first, on the buckets that are left. Returns conditions for the rows of those it explained. */
    List<Pair<String>> run() {
        List<Function<List<KeyHint>, Optional<Pair<List<FoundRow>>>>> ways =
                List.of(this::smallKeys, this::keysInRange, this::keysInIndex);
        List<Pair<String>> found = new ArrayList<>();
        if (scan.slice().range().partitionKey() != null) {
            return found; // Such a slice is read without indexes, so each search would be a scan.
        }
        for (var way : ways) {
            Optional.of(coarse.hints())
                    .filter(hints -> !hints.isEmpty())
                    .flatMap(way)
                    .flatMap(this::explain)
                    .ifPresent(found::add);
        }
        return found;
    }

    /** Only an integer key can be written out. The rows of another are named by their {@code ctid}s, which repeat across partitions. */
    private Optional<Pair<String>> explain(Pair<List<FoundRow>> found) {
        Set<Long> keys = coarse.explain(found);
        if (keys.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(Pair.of(side -> {
            List<String> ctids = found.get(side).stream()
                    .filter(row -> keys.contains(row.key()))
                    .map(FoundRow::ctid)
                    .toList();
            String located = plan.layout().integerKey() ? "" : "ctid = ANY (" + Sql.array(ctids) + "::tid[])";
            return Sql.and(located, coarse.hasKey(side, keys));
        }));
    }

    private Optional<Pair<List<FoundRow>>> smallKeys(List<KeyHint> hints) {
        return plan.layout().integerKey()
                ? anyOf(hints.stream()
                        .flatMap(hint -> hint.smallKeys().stream())
                        .toList())
                : Optional.empty();
    }

    /** Where integer keys lie close together, as a sequence gives them, those of a bucket can be listed. */
    private Optional<Pair<List<FoundRow>>> keysInRange(List<KeyHint> hints) {
        if (!plan.layout().integerKey() || !sharedBucketsAreFew(hints)) {
            return Optional.empty();
        }
        String fields = "SELECT min(%s) AS min, max(%1$s) AS max".formatted(column());
        Pair<ResultRow> ends = scan.leader().both(session -> session.one(fields + plan.from(session.side())));
        long min = Math.min(
                ends.side1().numberOr("min", Long.MAX_VALUE), ends.side2().numberOr("min", Long.MAX_VALUE));
        long max = Math.max(
                ends.side1().numberOr("max", Long.MIN_VALUE), ends.side2().numberOr("max", Long.MIN_VALUE));
        if (((double) max - (double) min) / hints.get(0).bucketCount() * hints.size() > MAX_TRIED_KEYS) {
            return Optional.empty();
        }
        long limit = Math.min(MAX_LISTED_KEYS, hints.size() + maxFetches());
        List<Long> keys = hints.stream()
                .flatMapToLong(hint -> hint.keysBetween(min, max).limit(limit + 1))
                .limit(limit + 1)
                .boxed()
                .toList();
        return keys.size() > limit ? Optional.empty() : anyOf(keys);
    }

    private Optional<Pair<List<FoundRow>>> keysInIndex(List<KeyHint> hints) {
        if (!sharedBucketsAreFew(hints)
                || !scan.leader().both(index::sparesHeap).both(Boolean::booleanValue)) {
            return Optional.empty();
        }
        scan.throttle().admit(scan.slice().rows() * KeyIndexScan.BYTES_A_ROW);
        return Optional.of(scan.leader().both(session -> {
            scan.parallelScan().setParallelQueryAndJit(session, true, false);
            List<FoundRow> rows = fetch(session, index.keysWhere(session.side(), coarse.fitsHint(session.side())));
            scan.parallelScan().setParallelQueryAndJit(session, false, false);
            return rows;
        }));
    }

    /** All the rows of a bucket in which several differ must be fetched, which has to cost less than a scan. */
    private boolean sharedBucketsAreFew(List<KeyHint> hints) {
        long shared = hints.stream().filter(hint -> !hint.isSingle()).count();
        return shared * coarse.rows().rows1() / hints.get(0).bucketCount() <= maxFetches();
    }

    private long maxFetches() {
        return plan.size().heapBytes() / FETCH_BYTES;
    }

    private Optional<Pair<List<FoundRow>>> anyOf(List<Long> keys) {
        String query = "SELECT unnest(" + Sql.array(keys.stream().distinct().toList()) + "::int8[]) AS k0";
        return keys.isEmpty() ? Optional.empty() : Optional.of(scan.leader().both(session -> fetch(session, query)));
    }

    private List<FoundRow> fetch(Session session, String keys) {
        return index.fetch(session, keys, coarse.rowFields(session.side()));
    }

    private String column() {
        return plan.key().get(0).columns().side1().sql();
    }
}

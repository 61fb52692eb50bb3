package io.pgcmp.internal.settle.cause;

import io.pgcmp.model.Cause;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Evidence;
import io.pgcmp.model.Side;
import io.pgcmp.model.Transaction;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongPredicate;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Side 1's transactions that a subscription is known to have left out. What one slice shows explains the missing rows
 * of all the others, in whatever table. Thread-safe.
 */
public final class SkippedTransactions {
    /** Any further ones explain nothing, so that memory stays bounded. */
    static final int MAX_TRANSACTIONS = 100_000;

    /**
     * What a slice that just one subscription feeds has to go with.
     *
     * @param shown the transactions that its rows show to have been left out
     * @param rewrites whether a transaction may have rewritten its table on side 1, and so only seems to have written a row
     */
    public record SliceSkips(long subscription, Set<Long> shown, LongPredicate rewrites) {
        Difference explain(Difference difference, Set<Long> skipped) {
            Transaction writer = difference.transaction(Side.ONE);
            boolean leftOut = writer != null
                    && difference.kind() == Difference.Kind.MISSING
                    && skipped.contains(writer.id())
                    && !rewrites.test(writer.id());
            return leftOut ? difference.with(new Evidence(Cause.NOT_APPLIED, writer, null)) : difference;
        }
    }

    private final Map<Long, Set<Long>> bySubscription = new ConcurrentHashMap<>();

    /** Returns the slice's differences, with the causes that are known by the time that they are read. */
    public Iterable<Difference> share(@Nullable SliceSkips slice, Iterable<Difference> differences) {
        if (slice == null) {
            return differences;
        }
        Set<Long> skipped = bySubscription.computeIfAbsent(slice.subscription, id -> ConcurrentHashMap.newKeySet());
        slice.shown.stream().takeWhile(id -> skipped.size() < MAX_TRANSACTIONS).forEach(skipped::add);
        SliceSkips kept = new SliceSkips(slice.subscription, Set.of(), slice.rewrites);
        return () -> StreamSupport.stream(differences.spliterator(), false)
                .map(each -> kept.explain(each, skipped))
                .iterator();
    }
}

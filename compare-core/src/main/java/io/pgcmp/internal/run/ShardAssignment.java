package io.pgcmp.internal.run;

import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.plan.RowHashes;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.settle.ScanSnapshot;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The part of a survey that one shard does. Shards agree without talking, so nothing here may depend on sizes or
 * statistics: many tables are dealt out in order of name, and few are each split by a hash of the key. A replicated
 * table is never split: a lost row could move to the part of a shard that has ended, and no shard would see it.
 */
public final class ShardAssignment {
    private static final int MANY_TABLES_A_SHARD = 4;

    private final ComparisonPlan comparisonPlan;
    private final Request request;
    private final Shard shard;
    private final List<String> names;
    private final boolean whole;

    public ShardAssignment(ComparisonPlan comparisonPlan, Request request) {
        this.comparisonPlan = comparisonPlan;
        this.request = request;
        shard = request.get(Options.SHARD);
        names = Stream.concat(
                        comparisonPlan.plans().stream().map(TablePlan::name),
                        comparisonPlan.decided().stream().map(TableResult::table))
                .sorted()
                .toList();
        whole = names.size() >= MANY_TABLES_A_SHARD * shard.count()
                || shard.count() == 1
                || comparisonPlan.plans().stream().anyMatch(ScanSnapshot::isLogical);
    }

    public List<TablePlan> plans() {
        return comparisonPlan.plans().stream().filter(plan -> has(plan.name())).toList();
    }

    public List<TableResult> decided() {
        return comparisonPlan.decided().stream()
                .filter(result -> has(result.table()))
                .toList();
    }

    public boolean hasSequences() {
        return request.get(Options.SEQUENCES) && shard.index() == 0;
    }

    /** Which part of each of its tables the shard does. */
    public Shard ofEachTable() {
        return whole ? Shard.WHOLE : shard;
    }

    /** Equal for shards that divided the same work in the same way. */
    public String checksum() {
        StringJoiner text = new StringJoiner("\0").add(request.selection());
        names.forEach(text::add);
        if (!whole) {
            comparisonPlan
                    .plans()
                    .forEach(plan -> text.add(RowHashes.fixed(plan).of(plan.key(), Side.ONE)));
        }
        return DigestUtils.sha256Hex(text.toString()).substring(0, 32);
    }

    private boolean has(String table) {
        return !whole || Collections.binarySearch(names, table) % shard.count() == shard.index();
    }
}

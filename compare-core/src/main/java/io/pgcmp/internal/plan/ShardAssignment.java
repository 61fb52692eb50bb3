package io.pgcmp.internal.plan;

import io.pgcmp.model.Shard;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The part of the plan that one shard does. Shards agree without talking, so nothing here may depend on sizes or
 * statistics: many tables are dealt out in order of name, and few are each split by a hash of the key. A replicated
 * table is never split: a lost row could move to the part of a shard that has ended, and no shard would see it.
 */
public final class ShardAssignment {
    private static final int MIN_WHOLE_TABLES_A_SHARD = 4;

    private final RunSettings settings;
    private final List<String> names;
    private final boolean wholeTables;
    private final String checksum;

    ShardAssignment(RunSettings settings, List<TablePlan> plans, List<TableResult> decided) {
        this.settings = settings;
        names = Stream.concat(
                        plans.stream().map(TablePlan::name), decided.stream().map(TableResult::table))
                .sorted()
                .toList();
        int shards = settings.shard().count();
        wholeTables = names.size() >= MIN_WHOLE_TABLES_A_SHARD * shards
                || shards == 1
                || plans.stream().anyMatch(TablePlan::isLogicalReplica);

        StringJoiner text = new StringJoiner("\0").add(settings.selection());
        names.forEach(text::add);
        if (!wholeTables) {
            plans.forEach(plan -> text.add(RowHashes.fixed(plan).of(plan.key(), Side.ONE)));
        }
        checksum = DigestUtils.sha256Hex(text.toString()).substring(0, 32);
    }

    boolean has(String table) {
        Shard shard = settings.shard();
        return !wholeTables || Collections.binarySearch(names, table) % shard.count() == shard.index();
    }

    public boolean hasSequences() {
        return settings.sequences() && settings.shard().index() == 0;
    }

    /** Which part of each of its tables the shard does. */
    public Shard ofEachTable() {
        return wholeTables ? Shard.WHOLE : settings.shard();
    }

    /** Equal for shards that divided the same work in the same way. */
    public String checksum() {
        return checksum;
    }
}

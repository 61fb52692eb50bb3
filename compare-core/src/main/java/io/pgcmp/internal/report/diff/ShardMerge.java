package io.pgcmp.internal.report.diff;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Note;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Joins the diff files of all the shards of a comparison into the result that one run would have had. */
public final class ShardMerge {
    private record ShardFile(Path file, boolean keysOnly, Result result) {
        Run run() {
            return result.run();
        }
    }

    private ShardMerge() {}

    /**
     * Merges the files, given in any order.
     *
     * @param keysOnly whether the caller can do without values
     * @throws PgcmpException unless the files are each shard of one comparison, once
     */
    public static Result of(List<Path> files, boolean keysOnly) {
        if (files.isEmpty()) {
            throw new PgcmpException("there are no diff files to merge");
        }
        TempFile tempFile = new TempFile();
        try {
            List<ShardFile> shards = readAll(files, tempFile);
            if (shards.get(0).keysOnly && !keysOnly) {
                throw new PgcmpException("the diff files hold no values: they were written with --keys-only")
                        .hint("Merge them with --keys-only.");
            }
            Set<Note> notes = new LinkedHashSet<>();
            Set<Finding> findings = new LinkedHashSet<>();
            for (ShardFile shard : shards) {
                notes.addAll(shard.result.typedNotes());
                findings.addAll(shard.result.catalogFindings());
            }
            return new Result(
                    run(shards), tables(shards, tempFile), List.copyOf(findings), List.copyOf(notes), tempFile::close);
        } catch (RuntimeException | OutOfMemoryError e) {
            tempFile.close();
            throw e;
        }
    }

    /** In the order of their shards. */
    private static List<ShardFile> readAll(List<Path> files, TempFile tempFile) {
        TreeMap<Integer, ShardFile> shards = new TreeMap<>();
        for (Path file : files) {
            ShardFile shard;
            try (DiffReader reader = DiffReader.open(file)) {
                shard = new ShardFile(file, reader.keysOnly(), reader.result(tempFile, false));
            }
            if (!shards.isEmpty()) {
                checkAlike(shards.firstEntry().getValue(), shard);
            }
            ShardFile same = shards.put(shard.run().shard().index(), shard);
            if (same != null) {
                throw cannotMerge(same, shard, "both hold shard " + shard.run().shard());
            }
        }
        int count = shards.firstEntry().getValue().run().shard().count();
        if (shards.size() < count) {
            String absent = IntStream.range(0, count)
                    .filter(index -> !shards.containsKey(index))
                    .limit(10)
                    .mapToObj(index -> new Shard(index, count).toString())
                    .collect(joining(", "));
            String given = shards.size() + " of " + count;
            throw new PgcmpException("the set of shards is incomplete: " + given + " were given")
                    .detail("Missing: " + absent + (count - shards.size() > 10 ? " and more." : "."));
        }
        return List.copyOf(shards.values());
    }

    private static void checkAlike(ShardFile one, ShardFile other) {
        for (Side side : Side.values()) {
            Run.Server first = one.run().servers().get(side);
            Run.Server second = other.run().servers().get(side);
            if (!first.identity().equals(second.identity())) {
                throw cannotMerge(one, other, "they come from different databases on " + side)
                        .detail("One is " + first.identity() + " at " + first.dsn() + ", the other " + second.identity()
                                + " at " + second.dsn() + ".");
            }
        }
        Shard shard = one.run().shard();
        Shard otherShard = other.run().shard();
        if (shard.count() != otherShard.count()) {
            throw cannotMerge(one, other, "one holds shard " + shard + ", the other " + otherShard);
        }
        if (!one.run().selection().equals(other.run().selection())) {
            throw cannotMerge(one, other, "their selections differ")
                    .detail("The shards had different options, or a table was created or dropped between them.");
        }
        if (one.keysOnly != other.keysOnly) {
            throw cannotMerge(one, other, "only one was written with --keys-only");
        }
    }

    private static PgcmpException cannotMerge(ShardFile one, ShardFile other, String reason) {
        return new PgcmpException("cannot merge \"" + one.file + "\" with \"" + other.file + "\": " + reason);
    }

    /** It lasts from the first shard's start to the last one's end. */
    private static Run run(List<ShardFile> shards) {
        Run first = shards.get(0).run();
        NavigableSet<Instant> times = new TreeSet<>();
        for (ShardFile shard : shards) {
            times.add(shard.run().started());
            times.add(shard.run().started().plus(shard.run().elapsed()));
        }
        Duration elapsed = Duration.between(times.first(), times.last());
        return new Run(first.servers(), first.selection(), Shard.WHOLE, times.first(), elapsed);
    }

    private static List<TableResult> tables(List<ShardFile> shards, TempFile tempFile) {
        List<TableResult> parts =
                shards.stream().flatMap(shard -> shard.result.tables().stream()).toList();
        if (parts.isEmpty()) {
            throw new PgcmpException("no shard compared any table");
        }
        DifferenceSpool.byTable(parts).forEach((name, table) -> checkParts(name, table, shards.size()));
        return DifferenceSpool.joinTables(parts, tempFile);
    }

    private static void checkParts(String name, List<TableResult> parts, int shardCount) {
        if (parts.size() != 1 && parts.size() != shardCount) {
            throw new PgcmpException("table \"" + name + "\" is in " + parts.size() + " of " + shardCount + " shards")
                    .detail("A table is either whole in one shard or split over all.");
        }
        List<Layout> layouts = parts.stream()
                .map(TableResult::layout)
                .filter(layout -> !layout.equals(Layout.NONE))
                .distinct()
                .toList();
        if (!layouts.stream().allMatch(one -> layouts.stream().allMatch(other -> agree(one, other)))) {
            throw new PgcmpException("the shards compared table \"" + name + "\" by different keys or columns")
                    .hint("If it was altered between them, run them again.");
        }
    }

    /** Only one of them may know the key's types. */
    private static boolean agree(Layout one, Layout other) {
        return (one.hasKeysOf(other) || other.hasKeysOf(one))
                && one.columns().equals(other.columns())
                && Objects.equals(one.table2(), other.table2())
                && one.columns2().equals(other.columns2());
    }
}

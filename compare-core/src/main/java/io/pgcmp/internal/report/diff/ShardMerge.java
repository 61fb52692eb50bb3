package io.pgcmp.internal.report.diff;

import static java.util.Comparator.naturalOrder;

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
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Joins the diff files of all the shards of a comparison into the result that one run would have had. */
public final class ShardMerge {
    private record Part(Path file, boolean keysOnly, Result result) {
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
        return DiffFile.withOwnTempFile(tempFile -> {
            List<Part> parts = readAll(files, tempFile);
            if (parts.get(0).keysOnly && !keysOnly) {
                throw new PgcmpException("the diff files hold no values: they were written with --keys-only")
                        .hint("Merge them with --keys-only.");
            }
            List<Note> notes = parts.stream()
                    .flatMap(part -> part.result.typedNotes().stream())
                    .distinct()
                    .toList();
            List<Finding> findings = parts.stream()
                    .flatMap(part -> part.result.catalogFindings().stream())
                    .distinct()
                    .toList();
            return new Result(run(parts), tables(parts, tempFile), findings, notes, () -> {});
        });
    }

    /** In the order of their shards. */
    private static List<Part> readAll(List<Path> files, TempFile tempFile) {
        TreeMap<Integer, Part> parts = new TreeMap<>();
        for (Path file : files) {
            Part part;
            try (DiffReader reader = DiffReader.open(file)) {
                part = new Part(file, reader.keysOnly(), reader.result(tempFile, false));
            }
            if (!parts.isEmpty()) {
                checkAlike(parts.firstEntry().getValue(), part);
            }
            Part same = parts.put(part.run().shard().index(), part);
            if (same != null) {
                throw mixed(same, part, "both hold shard " + part.run().shard());
            }
        }
        int count = parts.firstEntry().getValue().run().shard().count();
        if (parts.size() < count) {
            List<String> absent = IntStream.range(0, count)
                    .filter(index -> !parts.containsKey(index))
                    .limit(10)
                    .mapToObj(index -> new Shard(index, count).toString())
                    .toList();
            throw new PgcmpException(
                            "the set of shards is incomplete: " + parts.size() + " of " + count + " were given")
                    .detail("Missing: " + String.join(", ", absent) + (count - parts.size() > 10 ? " and more." : "."));
        }
        return List.copyOf(parts.values());
    }

    private static void checkAlike(Part one, Part other) {
        for (Side side : Side.values()) {
            Run.Server first = one.run().servers().get(side);
            Run.Server second = other.run().servers().get(side);
            if (!first.identity().equals(second.identity())) {
                throw mixed(one, other, "they come from different databases on " + side)
                        .detail("One is " + first.identity() + " at " + first.dsn() + ", the other " + second.identity()
                                + " at " + second.dsn() + ".");
            }
        }
        if (one.run().shard().count() != other.run().shard().count()) {
            throw mixed(
                    one,
                    other,
                    "one holds shard " + one.run().shard() + ", the other "
                            + other.run().shard());
        }
        if (!one.run().selection().equals(other.run().selection())) {
            throw mixed(one, other, "their selections differ")
                    .detail("The shards had different options, or a table was created or dropped between them.");
        }
        if (one.keysOnly != other.keysOnly) {
            throw mixed(one, other, "only one was written with --keys-only");
        }
    }

    private static PgcmpException mixed(Part one, Part other, String reason) {
        return new PgcmpException("cannot merge \"" + one.file + "\" with \"" + other.file + "\": " + reason);
    }

    /** It lasts from the first shard's start to the last one's end. */
    private static Run run(List<Part> parts) {
        Instant started = parts.stream()
                .map(part -> part.run().started())
                .min(naturalOrder())
                .orElseThrow();
        Duration elapsed = parts.stream()
                .map(part -> Duration.between(started, part.run().started())
                        .plus(part.run().elapsed()))
                .max(naturalOrder())
                .orElseThrow();
        Run first = parts.get(0).run();
        return new Run(first.servers(), first.selection(), Shard.WHOLE, started, elapsed);
    }

    private static List<TableResult> tables(List<Part> parts, TempFile tempFile) {
        List<TableResult> shares =
                parts.stream().flatMap(part -> part.result.tables().stream()).toList();
        if (shares.isEmpty()) {
            throw new PgcmpException("no shard compared any table");
        }
        DifferenceSpool.byTable(shares).forEach((name, table) -> checkShares(name, table, parts.size()));
        return DifferenceSpool.joinTables(shares, tempFile);
    }

    private static void checkShares(String name, List<TableResult> shares, int shards) {
        if (shares.size() != 1 && shares.size() != shards) {
            throw new PgcmpException("table \"" + name + "\" is in " + shares.size() + " of " + shards + " shards")
                    .detail("A table is either whole in one shard or split over all.");
        }
        long layouts = shares.stream()
                .map(TableResult::layout)
                .filter(layout -> !layout.equals(Layout.NONE))
                .distinct()
                .count();
        if (layouts > 1) {
            throw new PgcmpException("the shards compared table \"" + name + "\" by different keys or columns")
                    .hint("If it was altered between them, run them again.");
        }
    }
}

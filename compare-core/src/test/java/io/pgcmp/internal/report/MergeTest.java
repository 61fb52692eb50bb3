package io.pgcmp.internal.report;

import static io.pgcmp.internal.report.Examples.KEYLESS;
import static io.pgcmp.internal.report.Examples.ORDERS;
import static io.pgcmp.internal.report.Examples.PRIMARY;
import static io.pgcmp.internal.report.Examples.REPLICA;
import static io.pgcmp.internal.report.Examples.RUN;
import static io.pgcmp.internal.report.Examples.changed;
import static io.pgcmp.internal.report.Examples.extra;
import static io.pgcmp.internal.report.Examples.missing;
import static io.pgcmp.internal.report.Examples.orders;
import static io.pgcmp.internal.report.Examples.result;
import static io.pgcmp.internal.report.Examples.table;
import static io.pgcmp.internal.report.Examples.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.internal.io.AtomicFile;
import io.pgcmp.internal.report.diff.DiffFile;
import io.pgcmp.internal.report.diff.ShardMerge;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MergeTest {
    @TempDir
    Path directory;

    private int files;

    @Test
    void joinsSplitAndWholeTables() {
        Path first = file(shard(0, 2), orders(changed(10), extra(200)));
        Path second = file(shard(1, 2), table("public.items", ORDERS, List.of(missing(7))), orders(missing(9)));
        try (Result merged = ShardMerge.of(List.of(second, first), false)) {
            assertThat(text(merged, false)).isEqualTo("""
                    # public.items
                    7 (new,5.00) NULL
                    # public.orders
                    9 (new,5.00) NULL
                    10 (paid,19.90) (new,19.90)
                    200 NULL (,"")
                    """);
            assertThat(merged.counts()).isEqualTo(new Counts(3000, 2997, 1, 2, 1, 0));
            assertThat(merged.notes()).containsExactly("the servers' versions differ");
            assertThat(merged.run())
                    .isEqualTo(new Run(
                            RUN.servers(), RUN.selection(), Shard.WHOLE, RUN.started(), Duration.ofSeconds(15)));
        }
    }

    @Test
    void ordersTablesAsOneRunDoes() {
        List<String> names = List.of("a", "a b", "a\"", "a$", "a.b", "b", "B", "z z", "\"");
        List<String> sorted = names.stream()
                .flatMap(schema -> names.stream().map(name -> new TableName(schema, name)))
                .map(Object::toString)
                .sorted()
                .toList();
        TableResult[] tables = sorted.stream()
                .sorted(Comparator.reverseOrder())
                .map(name -> table(name, ORDERS, List.of()))
                .toArray(TableResult[]::new);
        try (Result merged = ShardMerge.of(List.of(file(shard(0, 1), tables)), false)) {
            assertThat(merged.tables()).extracting(TableResult::table).isEqualTo(sorted);
        }
    }

    @Test
    void aShardMayHaveNoTablesButNotEveryShard() {
        try (Result merged = ShardMerge.of(List.of(file(shard(0, 2)), file(shard(1, 2), orders())), false)) {
            assertThat(merged.status()).isEqualTo(Status.MATCH);
        }
        assertRefused("no shard compared any table", file(shard(0, 2)), file(shard(1, 2)));
    }

    @Test
    void aTableThatFailedInOneShardFailsInAll() {
        TableResult failed = TableResult.failed("public.orders", new PgcmpException("could not lock"));
        try (Result merged =
                ShardMerge.of(List.of(file(shard(0, 2), failed), file(shard(1, 2), orders(changed(1)))), false)) {
            assertThat(text(merged, false)).isEqualTo("1 (paid,19.90) (new,19.90)\n# error: could not lock\n");
        }
    }

    @Test
    void refusesAnythingButEachShardOnce() {
        Path first = file(shard(0, 2), orders());
        Shard last = new Shard(1, 2);
        Run swapped = new Run(new Pair<>(REPLICA, PRIMARY), RUN.selection(), last, RUN.started(), Duration.ZERO);
        Run other = new Run(RUN.servers(), "other", last, RUN.started(), Duration.ZERO);
        assertRefused("no diff files");
        assertRefused("Missing: 1/2.", first);
        assertRefused("both hold shard 0/2", first, first);
        assertRefused("the other 1/3", first, file(shard(1, 3), orders()));
        assertRefused("different databases on side 1", first, file(swapped, orders()));
        assertRefused("selections differ", first, file(other, orders()));
        assertRefused(
                "different keys or columns", first, file(shard(1, 2), table("public.orders", KEYLESS, List.of())));
        assertRefused("in 2 of 3 shards", file(shard(0, 3), orders()), file(shard(1, 3), orders()), file(shard(2, 3)));
        RunFailure failure = new RunFailure(RUN.started(), Duration.ZERO, "could not connect");
        assertRefused("could not connect", first, file(out -> DiffFile.write(failure, false, out)));
    }

    @Test
    void cannotGiveValuesThatTheFilesLack() {
        Path first = file(out -> DiffFile.write(result(shard(0, 2), orders(changed(2))), true, out));
        Path second = file(out -> DiffFile.write(result(shard(1, 2), orders(missing(1))), true, out));
        assertRefused("Merge them with --keys-only", first, second);
        assertRefused("only one was written with --keys-only", first, file(shard(1, 2), orders()));
        try (Result merged = ShardMerge.of(List.of(first, second), true)) {
            assertThat(text(merged, true)).isEqualTo("1 (...) NULL\n2 (...) (...)\n");
        }
    }

    private static void assertRefused(String words, Path... files) {
        assertThatThrownBy(() -> ShardMerge.of(List.of(files), false))
                .isInstanceOfSatisfying(
                        PgcmpException.class, e -> assertThat(e.describe()).contains(words));
    }

    private static Run shard(int index, int count) {
        return new Run(
                RUN.servers(),
                RUN.selection(),
                new Shard(index, count),
                RUN.started().plusSeconds(5L * index),
                Duration.ofSeconds(10));
    }

    private Path file(Run run, TableResult... tables) {
        return file(out -> DiffFile.write(result(run, tables), false, out));
    }

    private Path file(AtomicFile.Content content) {
        Path file = directory.resolve(files++ + ".jsonl");
        AtomicFile.write(file, content);
        return file;
    }
}

package io.pgcmp.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.internal.io.AtomicFile;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.report.diff.DiffFile;
import io.pgcmp.internal.report.diff.TextDiff;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Method;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Results to report on. */
final class Examples {
    static final Layout ORDERS = new Layout(List.of("id"), List.of("id"), true, List.of("status", "total"), null);
    static final Layout KEYLESS = new Layout(List.of(), List.of(), false, List.of("at", "what"), null);
    static final Run.Server PRIMARY = new Run.Server("postgresql://auditor@db1/shop", "7401/shop", "15.8");
    static final Run.Server REPLICA = new Run.Server("postgresql://auditor@db2/shop", "7402/shop", "17.2");
    static final Run RUN = new Run(
            new Pair<>(PRIMARY, REPLICA),
            "5e1ec7",
            Shard.WHOLE,
            Instant.parse("2025-03-14T02:00:00Z"),
            Duration.ofMillis(12_500));

    private Examples() {}

    static List<String> row(String... values) {
        return Arrays.asList(values);
    }

    static Difference changed(long id) {
        return new Difference(row("" + id), row("paid", "19.90"), row("new", "19.90"), List.of("status"), true);
    }

    static Difference missing(long id) {
        return new Difference(row("" + id), row("new", "5.00"), null, List.of(), true);
    }

    static Difference extra(long id) {
        return new Difference(row("" + id), null, row(null, ""), List.of(), true);
    }

    static TableResult orders(Difference... differences) {
        return table("public.orders", ORDERS, List.of(differences));
    }

    static TableResult table(String name, Layout layout, Iterable<Difference> differences) {
        Counts counts = Counts.ofRows(1000, 999);
        for (Difference difference : differences) {
            counts = counts.plus(difference);
        }
        return new TableResult(
                name, layout, Method.DIGEST, counts, Duration.ofMillis(250), List.of(), List.of(), null, differences);
    }

    static Result result(TableResult... tables) {
        return result(RUN, tables);
    }

    static Result result(Run run, TableResult... tables) {
        return new Result(
                run,
                List.of(tables),
                List.of(),
                List.of(Note.Code.STORED.note("the servers' versions differ")),
                () -> {});
    }

    /** One of everything that a result can hold. */
    static Result varied() {
        Difference twice = new Difference(row("1.5", null), row("1.50", null), null, List.of(), true);
        Difference odd = new Difference(row("2", "é😀\n\u009b"), null, row("2", "é😀\n\u009b"), List.of(), true);
        return result(
                TableResult.absent("public.gone", Side.TWO),
                TableResult.failed("public.locked", new PgcmpException("could not lock").hint("Try again.")),
                table("public.log", KEYLESS, List.of(twice, odd)),
                orders(changed(42), missing(43), extra(45), missing(44).unsettled()),
                table("public.same", ORDERS, List.of()));
    }

    /** A value that is equal for two results that say the same. */
    static List<Object> plain(Result result) {
        List<TableResult> tables = new ArrayList<>();
        for (TableResult table : result.tables()) {
            List<Difference> differences = new ArrayList<>();
            table.differences().forEach(differences::add);
            tables.add(table.with(differences));
        }
        return List.of(result.run(), tables, result.notes());
    }

    static String text(Result result, boolean keysOnly) {
        return written(out -> TextDiff.write(result, keysOnly, out));
    }

    static String jsonl(Result result, boolean keysOnly) {
        return written(out -> DiffFile.write(result, keysOnly, out));
    }

    static String written(AtomicFile.Content content) {
        try {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            content.writeTo(out);
            return out.toString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads a diff file into a result that closes its temporary file. */
    static Result read(Path file) {
        TempFile tempFile = new TempFile();
        Result read = DiffFile.read(file, tempFile);
        return new Result(read.run(), read.tables(), read.catalogFindings(), read.typedNotes(), tempFile::close);
    }
}

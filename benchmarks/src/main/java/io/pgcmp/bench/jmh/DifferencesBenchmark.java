package io.pgcmp.bench.jmh;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.report.OutputSettings;
import io.pgcmp.internal.report.Reports;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Method;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.Shard;
import io.pgcmp.model.TableResult;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Blackhole;

/** A difference's way out: into the spool and back, and into the diff file. */
public class DifferencesBenchmark extends PerRow {
    private static final Layout LAYOUT = new Layout(
            List.of("id"), List.of("id"), true, List.of("wallet", "total", "booked", "state", "flagged"), null);
    private static final Run RUN = new Run(
            Pair.of(side -> new Run.Server("", side.toString(), "")),
            "",
            new Shard(0, 1),
            Instant.EPOCH,
            Duration.ZERO);

    private final List<Difference> differences =
            Stream.of(lines()).map(DifferencesBenchmark::changed).toList();

    @Benchmark
    public void spool(Blackhole sink) {
        try (TempFile scratch = new TempFile()) {
            DifferenceSpool spool = new DifferenceSpool(scratch);
            differences.forEach(spool::add);
            spool.finish().forEach(sink::consume);
        }
    }

    @Benchmark
    public void writeText() {
        write("text");
    }

    @Benchmark
    public void writeJsonLines() {
        write("jsonl");
    }

    private void write(String format) {
        Counts counts = new Counts(ROWS, ROWS, ROWS, 0, 0, 0);
        TableResult table = new TableResult(
                "public.t", LAYOUT, Method.BLOCKS, counts, Duration.ZERO, List.of(), List.of(), null, differences);
        Request request = Request.EMPTY.with(Options.OUT, "-").with(Options.FORMAT, format);
        try (Reports reports = Reports.open(OutputSettings.of(request), OutputStream.nullOutputStream())) {
            reports.write(new Result(RUN, List.of(table), List.of(), List.of(), () -> {}));
        }
    }

    // NullAway sees that a Difference takes nullable values on Java 25 but not on 17, so no typing suits both.
    @SuppressWarnings("NullAway")
    private static Difference changed(byte[] line) {
        List<String> row1 = List.of(new String(line, UTF_8).strip().split("\t", -1));
        List<String> row2 = new ArrayList<>(row1);
        row2.set(4, "disputed");
        return new Difference(row1.subList(0, 1), row1.subList(1, 6), row2.subList(1, 6), List.of("state"), true);
    }
}

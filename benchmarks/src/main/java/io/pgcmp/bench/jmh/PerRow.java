package io.pgcmp.bench.jmh;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The settings that all the benchmarks inherit. Each invocation handles {@link #ROWS} rows. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(PerRow.ROWS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 1, jvmArgsAppend = "-XX:+UseSerialGC")
public abstract class PerRow {
    static final int ROWS = 100_000;

    /** A row of the narrow shape, as COPY's text format has it. */
    static byte[] line(long id) {
        return (id + "\t" + id * 7919 % 1_000_003 + "\t" + id % 160_000
                        + ".25\t2023-06-01 12:34:56.789012+00\tsettled\tf\n")
                .getBytes(UTF_8);
    }

    static byte[][] lines() {
        return LongStream.range(1_000_000, 1_000_000 + ROWS)
                .mapToObj(PerRow::line)
                .toArray(byte[][]::new);
    }
}

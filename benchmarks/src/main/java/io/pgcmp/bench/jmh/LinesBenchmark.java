package io.pgcmp.bench.jmh;

import io.pgcmp.internal.scan.blocks.Block;
import io.pgcmp.internal.sql.CopyText;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Blackhole;

/** What happens to each line of a block. Only the lines that differ are split into fields. */
public class LinesBenchmark extends PerRow {
    private final byte[][] side1 = lines();
    private final byte[][] side2 = lines();
    private final Block block = new Block(1, 0);

    @Benchmark
    public void findKey(Blackhole sink) {
        for (byte[] line : side1) {
            sink.consume(CopyText.endOfFirst(line, 1));
        }
    }

    @Benchmark
    public void splitFields(Blackhole sink) {
        for (byte[] line : side1) {
            sink.consume(CopyText.fields(line.clone()));
        }
    }

    /** Must allocate nothing. */
    @Benchmark
    public void matchBlock() {
        block.clear();
        for (byte[] line : side1) {
            block.add(line);
        }
        block.index();
        for (byte[] line : side2) {
            int row = block.match(line);
            if (row < 0 || !block.isEqual(row, line)) {
                throw new IllegalStateException("an equal row did not match");
            }
        }
    }
}

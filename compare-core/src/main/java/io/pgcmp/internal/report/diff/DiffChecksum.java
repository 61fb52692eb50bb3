package io.pgcmp.internal.report.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonBinding;
import io.pgcmp.internal.report.summary.ResultFields;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Evidence;
import io.pgcmp.model.TableResult;
import io.pgcmp.model.Transaction;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HexFormat;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The checksums of a JSON Lines diff file. They sum what the file says and not its bytes, so spacing does not matter.
 * The rows' values have one of their own, for a reader that skips them.
 */
final class DiffChecksum {
    private record SummedHeader(
            boolean keysOnly, @JsonUnwrapped ResultFields result) {}

    private final CRC32 keys = new CRC32();
    private final CRC32 values = new CRC32();
    private final boolean keysOnly;

    DiffChecksum(ResultFields header, boolean keysOnly) throws IOException {
        this.keysOnly = keysOnly;
        OutputStream summed = new CheckedOutputStream(OutputStream.nullOutputStream(), keys);
        JsonBinding.write(Json.generator(summed, ""), new SummedHeader(keysOnly, header));
    }

    void add(TableResult table, Difference difference) {
        String type = difference.settled() ? "difference" : "unsettled";
        keys.update((type + " " + difference.kind() + " " + table.table()).getBytes(UTF_8));
        TextTuple.sum(difference.columns(), keys);
        if (!keysOnly || !table.layout().keyless()) {
            TextTuple.sum(difference.key(), keys);
        }
        if (!keysOnly) {
            TextTuple.sum(difference.row1(), values);
            TextTuple.sum(difference.row2(), values);
        }
        Evidence evidence = difference.evidence();
        if (evidence != null) {
            keys.update(String.valueOf(evidence.cause()).getBytes(UTF_8));
            add(evidence.transaction1());
            add(evidence.transaction2());
        }
    }

    private void add(@Nullable Transaction transaction) {
        keys.update(transaction == null ? 0 : 1);
        if (transaction != null) {
            Instant committed = requireNonNullElse(transaction.committed(), Instant.MIN);
            keys.update(ByteBuffer.allocate(20)
                    .putLong(transaction.id())
                    .putLong(committed.getEpochSecond())
                    .putInt(committed.getNano())
                    .array());
            keys.update((transaction.local() + " " + transaction.origin()).getBytes(UTF_8));
        }
    }

    /** Of everything but the values. */
    String keys() {
        return HexFormat.of().toHexDigits((int) keys.getValue());
    }

    String values() {
        return HexFormat.of().toHexDigits((int) values.getValue());
    }
}

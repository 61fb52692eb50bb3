package io.pgcmp.internal.report.diff;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonBinding;
import io.pgcmp.internal.report.summary.ResultFields;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.TableResult;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The checksums of a JSON Lines diff file. They sum what the file says and not its bytes, so spacing does not matter.
 * The rows' values have one of their own, for a reader that skips them, and so have the findings, which older
 * versions do not read.
 */
final class DiffChecksum {
    private record SummedHeader(
            boolean keysOnly, @JsonUnwrapped ResultFields result) {}

    private final CRC32 keys = new CRC32();
    private final CRC32 values = new CRC32();
    private final boolean keysOnly;
    private @Nullable CRC32 findings;

    DiffChecksum(ResultFields header, boolean keysOnly) throws IOException {
        this.keysOnly = keysOnly;
        sum(new SummedHeader(keysOnly, header.withoutFindings()), keys);
        if (header.findings() != null) {
            findings = new CRC32();
            sum(header.findings(), findings);
        }
    }

    private static void sum(Object record, CRC32 sum) throws IOException {
        JsonBinding.write(Json.generator(new CheckedOutputStream(OutputStream.nullOutputStream(), sum), ""), record);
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
    }

    /** Of everything but the values and the findings. */
    String keys() {
        return hex(keys);
    }

    String values() {
        return hex(values);
    }

    @Nullable
    String findings() {
        return findings == null ? null : hex(findings);
    }

    private static String hex(CRC32 sum) {
        return HexFormat.of().toHexDigits((int) sum.getValue());
    }
}

package io.pgcmp.internal.report.diff;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.report.summary.ResultFields;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableResult;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;

/**
 * The checksums of a JSON Lines diff file. They sum what the file says and not its bytes, so spacing does not matter.
 * The rows' values have one of their own, for a reader that skips them.
 */
final class DiffChecksum {
    private final CRC32 keys = new CRC32();
    private final CRC32 values = new CRC32();
    private final boolean keysOnly;

    DiffChecksum(boolean keysOnly) {
        this.keysOnly = keysOnly;
    }

    void add(Result facts) throws IOException {
        JsonGenerator json = Json.generator(new CheckedOutputStream(OutputStream.nullOutputStream(), keys), "");
        json.writeStartObject();
        json.writeBooleanField("keys_only", keysOnly);
        ResultFields.write(json, facts);
        json.writeEndObject();
        json.flush();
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

    /** Of everything but the values. */
    String keys() {
        return HexFormat.of().toHexDigits((int) keys.getValue());
    }

    String values() {
        return HexFormat.of().toHexDigits((int) values.getValue());
    }
}

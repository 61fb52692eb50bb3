package io.pgcmp.internal.report.diff;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonGenerator;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonBinding;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.report.RunFailure;
import io.pgcmp.internal.report.summary.ResultFields;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The diff file in JSON Lines, which holds a whole {@link Result}. {@link DiffReader} reads it. */
public final class DiffFile implements RowListing {
    static final String FORMAT = "pgcmp-diff";
    static final int VERSION = 2;

    private record DiffHeader(
            String type,
            String format,
            int version,
            boolean keysOnly,
            @JsonUnwrapped ResultFields result) {}

    record DiffTrailer(
            String type,
            Status status,
            @JsonUnwrapped Counts counts,
            @JsonSetter(nulls = Nulls.SET) @Nullable String error,

            String checksum,
            String valuesChecksum) {}

    private final DiffChecksum checksum;
    private final JsonGenerator json;
    private final boolean keysOnly;

    /** Writes the header. */
    private DiffFile(ResultFields result, boolean keysOnly, OutputStream out) throws IOException {
        this.keysOnly = keysOnly;
        json = Json.generator(out, "");
        JsonBinding.writeLine(json, new DiffHeader("header", FORMAT, VERSION, keysOnly, result));
        checksum = new DiffChecksum(result, keysOnly);
    }

    /** Writes and flushes, and leaves the stream open. */
    public static void write(Result result, boolean keysOnly, OutputStream out) throws IOException {
        DiffFile file = new DiffFile(ResultFields.of(result), keysOnly, out);
        for (TableResult table : result.tables()) {
            file.addAll(table);
        }
        file.trailer(result.status(), result.counts(), null);
    }

    public static void write(RunFailure failure, boolean keysOnly, OutputStream out) throws IOException {
        new DiffFile(ResultFields.of(failure), keysOnly, out).trailer(Status.ERROR, Counts.ZERO, failure.error());
    }

    /**
     * The result that was written, with each table's unsettled rows after its confirmed ones. They last until the caller
     * closes {@code tempFile}. From a file without values come empty rows and, for a table without a key, empty keys.
     * A file that is cut off, altered, foreign, of another version or from a failed run is refused.
     */
    public static Result read(Path file, TempFile tempFile) {
        try (DiffReader reader = DiffReader.open(file)) {
            return reader.result(tempFile, false);
        }
    }

    @Override
    public void add(TableResult table, Difference difference) throws IOException {
        checksum.add(table, difference);
        Layout layout = table.layout();
        json.writeStartObject();
        json.writeStringField("type", difference.settled() ? "difference" : "unsettled");
        json.writeStringField("table", table.table());
        json.writeStringField("kind", difference.kind().toString());
        values("key", layout.key(), layout.keyless() ? List.<@Nullable String>of() : difference.key());
        Json.texts(json, "columns", difference.columns());
        if (!keysOnly) {
            values("row1", layout.columns(), difference.row1());
            values("row2", layout.columns(), difference.row2());
            if (layout.keyless()
                    && !difference.key().equals(difference.row1() != null ? difference.row1() : difference.row2())) {
                Json.texts(json, "common", difference.key());
            }
        }
        EvidenceFields.write(json, difference.evidence());
        Json.endLine(json);
    }

    private void trailer(Status status, Counts counts, @Nullable String error) throws IOException {

        JsonBinding.writeLine(
                json, new DiffTrailer("trailer", status, counts, error, checksum.keys(), checksum.values()));
    }

    private void values(String field, List<String> names, @Nullable List<@Nullable String> values) throws IOException {
        if (values == null) {
            json.writeNullField(field);
            return;
        }
        if (values.size() != names.size()) {
            throw new IllegalArgumentException(field + " has " + values.size() + " values for the columns " + names);
        }
        json.writeObjectFieldStart(field);
        TextTuple texts = TextTuple.of(values);
        for (int i = 0; i < names.size(); i++) {
            json.writeFieldName(names.get(i));
            Json.text(json, texts, i);
        }
        json.writeEndObject();
    }
}

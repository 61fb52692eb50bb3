package io.pgcmp.report;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** The JSON summary. */
final class Summary {
    private static final int VERSION = 1;

    private Summary() {}

    static void write(Result result, OutputStream out) throws IOException {
        JsonGenerator json = start(out, result.status(), result.counts(), null);
        Facts.write(json, result);
        Json.endLine(json);
        json.flush();
    }

    static void write(Failure failure, OutputStream out) throws IOException {
        JsonGenerator json = start(out, Status.ERROR, Counts.ZERO, failure.error());
        Facts.write(json, failure);
        Json.endLine(json);
        json.flush();
    }

    private static JsonGenerator start(OutputStream out, Status status, Counts counts, @Nullable String error)
            throws IOException {
        // The page holds the summary in a script element, which "<" could end.
        JsonGenerator json = Json.generator(out, "<");
        json.writeStartObject();
        json.writeNumberField("version", VERSION);
        json.writeStringField("status", status.toString());
        Facts.counts(json, counts);
        json.writeStringField("error", error);
        return json;
    }
}

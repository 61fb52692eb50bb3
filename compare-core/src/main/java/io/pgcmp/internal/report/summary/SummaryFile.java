package io.pgcmp.internal.report.summary;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonObject;
import io.pgcmp.internal.report.RunFailure;
import io.pgcmp.internal.report.html.AuditTrend;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Option;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The JSON summary. */
public final class SummaryFile {
    private static final int VERSION = 1;

    private SummaryFile() {}

    public static void write(Result result, Outcome.@Nullable Change change, OutputStream out) throws IOException {
        JsonGenerator json = start(out, result.status(), result.counts(), null);
        ResultFields.write(json, result);
        if (change != null) {
            json.writeObjectFieldStart("change");
            json.writeNumberField("new", change.added());
            json.writeNumberField("persisting", change.persisting());
            json.writeNumberField("gone", change.gone());
            json.writeNumberField("unchecked", change.unchecked());
            json.writeNumberField("deselected", change.deselected());
            json.writeEndObject();
        }
        Json.endLine(json);
        json.flush();
    }

    public static void write(RunFailure failure, OutputStream out) throws IOException {
        JsonGenerator json = start(out, Status.ERROR, Counts.ZERO, failure.error());
        ResultFields.write(json, failure);
        Json.endLine(json);
        json.flush();
    }

    public static Optional<AuditTrend.Point> point(Path file) {
        try (InputStream in = Files.newInputStream(file);
                JsonParser parser = Json.parser(in)) {
            parser.nextToken();
            JsonObject head = new JsonObject(parser, "seconds", Set.of());
            Status status = Option.choice(Status.values()).apply(head.text("status"));
            return head.number("version", 0) == VERSION
                    ? Optional.of(new AuditTrend.Point(ResultFields.started(head), status, ResultFields.counts(head)))
                    : Optional.empty();
        } catch (IOException | IllegalArgumentException | ArithmeticException | DateTimeParseException e) {
            return Optional.empty();
        }
    }

    private static JsonGenerator start(OutputStream out, Status status, Counts counts, @Nullable String error)
            throws IOException {
        // The page holds the summary in a script element, which "<" could end.
        JsonGenerator json = Json.generator(out, "<");
        json.writeStartObject();
        json.writeNumberField("version", VERSION);
        json.writeStringField("status", status.toString());
        ResultFields.counts(json, counts);
        json.writeStringField("error", error);
        return json;
    }
}

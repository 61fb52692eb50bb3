package io.pgcmp.internal.report.summary;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonObject;
import io.pgcmp.internal.report.RunFailure;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Method;
import io.pgcmp.model.Note;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.TableResult;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** All of a result but its differences, as the JSON fields that the summary, the diff file and the page share. */
public final class ResultFields {
    private ResultFields() {}

    public static void write(JsonGenerator json, Result result) throws IOException {
        Run run = result.run();
        time(json, run.started(), run.elapsed());
        json.writeStringField("shard", run.shard().toString());
        json.writeStringField("selection", run.selection());
        server(json, "side1", run.servers().side1());
        server(json, "side2", run.servers().side2());
        Json.texts(json, "notes", result.notes());
        json.writeArrayFieldStart("tables");
        for (TableResult table : result.tables()) {
            table(json, table);
        }
        json.writeEndArray();
    }

    public static void write(JsonGenerator json, RunFailure failure) throws IOException {
        time(json, failure.started(), failure.elapsed());
        Json.texts(json, "notes", List.of());
        Json.texts(json, "tables", List.of());
    }

    /** The result, with no differences in its tables. */
    public static Result read(JsonObject fields) {
        Run run = new Run(
                new Pair<>(server(fields.object("side1")), server(fields.object("side2"))),
                fields.text("selection"),
                Options.SHARD.parser().apply(fields.text("shard")),
                started(fields),
                elapsed(fields));
        List<TableResult> tables = fields.list("tables", JsonObject.class).stream()
                .map(ResultFields::table)
                .toList();
        return new Result(run, tables, List.of(), notes(fields), () -> {});
    }

    private static List<Note> notes(JsonObject fields) {
        return fields.list("notes", String.class).stream()
                .map(Note.Code.STORED::note)
                .toList();
    }

    public static Instant started(JsonObject fields) {
        return Instant.parse(fields.text("started"));
    }

    public static BigDecimal seconds(Duration elapsed) {
        return BigDecimal.valueOf(elapsed.toNanos(), 9).stripTrailingZeros();
    }

    public static void counts(JsonGenerator json, Counts counts) throws IOException {
        json.writeNumberField("rows1", counts.rows1());
        json.writeNumberField("rows2", counts.rows2());
        json.writeNumberField("changed", counts.changed());
        json.writeNumberField("missing", counts.missing());
        json.writeNumberField("extra", counts.extra());
        json.writeNumberField("unsettled", counts.unsettled());
    }

    public static Counts counts(JsonObject fields) {
        return new Counts(
                fields.number("rows1", 0),
                fields.number("rows2", 0),
                fields.number("changed", 0),
                fields.number("missing", 0),
                fields.number("extra", 0),
                fields.number("unsettled", 0));
    }

    private static void time(JsonGenerator json, Instant started, Duration elapsed) throws IOException {
        json.writeStringField("started", started.toString());
        json.writeNumberField("seconds", seconds(elapsed));
    }

    private static Duration elapsed(JsonObject fields) {
        return Duration.ofNanos(fields.number("seconds", 9));
    }

    private static void server(JsonGenerator json, String side, Run.Server server) throws IOException {
        json.writeObjectFieldStart(side);
        json.writeStringField("dsn", server.dsn());
        json.writeStringField("identity", server.identity());
        json.writeStringField("version", server.version());
        json.writeEndObject();
    }

    private static Run.Server server(JsonObject fields) {
        return new Run.Server(fields.text("dsn"), fields.text("identity"), fields.text("version"));
    }

    private static void table(JsonGenerator json, TableResult table) throws IOException {
        json.writeStartObject();
        json.writeStringField("table", table.table());
        json.writeStringField("status", table.status().toString());
        json.writeStringField(
                "method", table.method() == null ? null : table.method().toString());
        counts(json, table.counts());
        Json.texts(json, "schema", table.schema());
        Json.texts(json, "notes", table.notes());
        json.writeStringField("error", table.error());
        json.writeNumberField("seconds", seconds(table.elapsed()));
        Json.texts(json, "key", table.layout().key());
        Json.texts(json, "numeric_key", table.layout().numericKey());
        json.writeBooleanField("integer_key", table.layout().integerKey());
        Json.texts(json, "columns", table.layout().columns());
        json.writeStringField("table2", table.layout().table2());
        json.writeEndObject();
    }

    private static TableResult table(JsonObject fields) {
        String method = fields.textOrNull("method");
        TableResult table = new TableResult(
                fields.text("table"),
                new Layout(
                        fields.list("key", String.class),
                        fields.list("numeric_key", String.class),
                        fields.flag("integer_key"),
                        fields.list("columns", String.class),
                        fields.textOrNull("table2")),
                method == null ? null : Option.choice(Method.values()).apply(method),
                counts(fields),
                elapsed(fields),
                fields.list("schema", String.class).stream()
                        .map(detail -> Finding.blocker(Finding.ObjectKind.SCHEMA, fields.text("table"), detail, null))
                        .toList(),
                notes(fields),
                fields.textOrNull("error"),
                List.of());
        if (!fields.is("status", table.status().toString())) {
            throw new IllegalArgumentException("a table's status does not follow from its counts");
        }
        return table;
    }
}

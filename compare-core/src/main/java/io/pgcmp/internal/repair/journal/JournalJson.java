package io.pgcmp.internal.repair.journal;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.text.TextTuple;
import java.io.IOException;

/** Writes a journal's records field by field. Binding them would take a tenth of a repair's time. */
final class JournalJson {
    /** The fields of one record. */
    interface Fields {
        void write(JsonGenerator json) throws IOException;
    }

    private JournalJson() {}

    static Fields header(JournalFormat.Header header) {
        return json -> {
            json.writeStringField("format", header.format());
            json.writeNumberField("version", header.version());
            json.writeStringField("started", header.started());
            json.writeStringField("dsn", header.dsn());
            json.writeStringField("identity", header.identity());
            json.writeStringField("instance", header.instance());
            json.writeBooleanField("twin", header.twin());
        };
    }

    /** The transaction comes first, so that it can be read from a line that is cut off. */
    static Fields batch(JournalFormat.Batch batch) {
        return json -> {
            json.writeNumberField("transaction", batch.transaction());
            shape(json, batch.table());
            json.writeArrayFieldStart("keys");
            for (int group = 0; group < batch.groups().size(); group++) {
                for (JournalFormat.Key key : batch.groups().get(group)) {
                    key(json, group, key);
                }
            }
            json.writeEndArray();
        };
    }

    private static void shape(JsonGenerator json, JournalFormat.Shape table) throws IOException {
        json.writeStringField("schema", table.schema());
        json.writeStringField("name", table.name());
        Json.texts(json, "columns", table.columns());
        Json.texts(json, "types", table.types());
        Json.texts(json, "key", table.key());
        json.writeBooleanField("escaped", table.escaped());
        json.writeStringField("time_zone", table.timeZone());
        Json.texts(json, "search_path", table.searchPath());
        json.writeStringField("seed", Long.toString(table.seed()));
    }

    private static void key(JsonGenerator json, int group, JournalFormat.Key key) throws IOException {
        json.writeStartObject();
        json.writeNumberField("group", group);
        values(json, "key", key.key());
        json.writeArrayFieldStart("before");
        for (int i = 0; i < key.before().size(); i++) {
            json.writeString(Long.toString(key.before().get(i)));
        }
        json.writeEndArray();
        json.writeArrayFieldStart("rows");
        for (JournalFormat.Row row : key.rows()) {
            json.writeStartObject();
            json.writeStringField("action", row.action().name());
            json.writeStringField("was", row.was());
            json.writeStringField("now", row.now());
            if (row.old() != null) {
                values(json, "old", row.old());
            }
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    /** Straight from the bytes, since old rows are most of a journal. */
    private static void values(JsonGenerator json, String name, TextTuple values) throws IOException {
        json.writeArrayFieldStart(name);
        for (int i = 0; i < values.size(); i++) {
            if (values.length(i) == TextTuple.NULL) {
                json.writeNull();
            } else {
                json.writeUTF8String(values.bytes(), values.start(i), values.length(i));
            }
        }
        json.writeEndArray();
    }
}

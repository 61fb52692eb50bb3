package io.pgcmp.internal.io;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgcmp.model.Counts;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Fields to be written in order, for the summary and the diff file. Loading {@link JsonBinding} would add a third to a
 * short run. A value is one of these objects, a map, a list, a number or a boolean, or else goes by {@code toString}.
 */
public final class JsonObject {
    private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();

    public JsonObject put(String name, @Nullable Object value) {
        fields.put(name, value);
        return this;
    }

    public <T> JsonObject put(String name, List<T> values, Function<T, JsonObject> each) {
        return put(name, values.stream().map(each).toList());
    }

    /** Leaves out a null. */
    public JsonObject putPresent(String name, @Nullable Object value) {
        return value == null ? this : put(name, value);
    }

    public JsonObject putAll(JsonObject more) {
        fields.putAll(more.fields);
        return this;
    }

    public JsonObject putAll(Counts counts) {
        return put("rows1", counts.rows1())
                .put("rows2", counts.rows2())
                .put("changed", counts.changed())
                .put("missing", counts.missing())
                .put("extra", counts.extra())
                .put("unsettled", counts.unsettled());
    }

    /** Writes and flushes. */
    public void writeLine(JsonGenerator json) throws IOException {
        write(json, this);
        json.writeRaw('\n');
        json.flush();
    }

    public static void write(JsonGenerator json, @Nullable Object value) throws IOException {
        if (value instanceof JsonObject object) {
            write(json, object.fields);
        } else if (value instanceof Map<?, ?> map) {
            json.writeStartObject();
            for (Map.Entry<?, ?> field : map.entrySet()) {
                json.writeFieldName(String.valueOf(field.getKey()));
                write(json, field.getValue());
            }
            json.writeEndObject();
        } else if (value instanceof List<?> list) {
            json.writeStartArray();
            for (Object element : list) {
                write(json, element);
            }
            json.writeEndArray();
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            json.writeObject(value);
        } else {
            json.writeString(value.toString());
        }
    }
}

package io.pgcmp.internal.io;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.pgcmp.internal.text.TextTuple;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One line of a JSON Lines file, or an object within it. Rows are read from it by hand, since their fields are named
 * after columns and may be huge. Asking for a field that is absent or of another type is an illegal argument.
 */
public record JsonLine(Map<?, ?> fields) {
    /** Reads the object at whose start the parser stands. */
    public static JsonLine read(JsonParser parser) throws IOException {
        return read(parser, Set.of(), null);
    }

    /** The same without the {@code skipped} fields. Long strings wait in {@code tempFile}, if there is one. */
    public static JsonLine read(JsonParser parser, Set<String> skipped, @Nullable TempFile tempFile)
            throws IOException {
        return read(parser, null, skipped, tempFile);
    }

    /** Reads only the fields before the one named {@code end}. */
    public static JsonLine readUpTo(JsonParser parser, String end) throws IOException {
        return read(parser, end, Set.of(), null);
    }

    private static JsonLine read(
            JsonParser parser, @Nullable String end, Set<String> skipped, @Nullable TempFile tempFile)
            throws IOException {
        if (!parser.isExpectedStartObjectToken()) {
            throw new IllegalArgumentException("a JSON object was expected");
        }
        Map<String, @Nullable Object> fields = new HashMap<>();
        for (String name = parser.nextFieldName(); name != null && !name.equals(end); name = parser.nextFieldName()) {
            parser.nextToken();
            if (skipped.contains(name)) {
                parser.skipChildren();
            } else {
                fields.put(name, value(parser, tempFile));
            }
        }
        return new JsonLine(fields);
    }

    private static @Nullable Object value(JsonParser parser, @Nullable TempFile tempFile) throws IOException {
        return switch (parser.currentToken()) {
            case VALUE_STRING ->
                tempFile != null && parser.getTextLength() > TextTuple.MAX_PIECE_BYTES
                        ? new SpooledText(parser, tempFile)
                        : parser.getText();
            case VALUE_NULL -> null;
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> parser.getNumberValueExact();
            case START_ARRAY -> {
                List<@Nullable Object> items = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    items.add(value(parser, tempFile));
                }
                yield items;
            }
            default -> read(parser, Set.of(), tempFile).fields;
        };
    }

    public <T> T as(Class<T> record) {
        return JsonBinding.convert(fields, record);
    }

    public boolean has(String name) {
        return fields.get(name) != null;
    }

    public boolean is(String name, Object value) {
        return value.equals(fields.get(name));
    }

    public <T> T get(String name, Class<T> type) {
        return cast(fields.get(name), type, name);
    }

    public JsonLine object(String name) {
        return new JsonLine(get(name, Map.class));
    }

    public List<String> strings(String name) {
        List<?> items = get(name, List.class);
        return items.stream().map(item -> cast(item, String.class, name)).toList();
    }

    /** An array of strings and nulls. */
    public TextTuple texts(String name) {
        List<@Nullable Object> texts = new ArrayList<>();
        for (Object item : get(name, List.class)) {
            texts.add(item == null ? null : text(item, name));
        }
        return SpooledText.join(texts);
    }

    /** The strings or nulls of these fields, in this order. */
    public TextTuple texts(List<String> names) {
        List<@Nullable Object> texts = new ArrayList<>(names.size());
        for (String name : names) {
            Object value = fields.get(name);
            texts.add(value == null && fields.containsKey(name) ? null : text(value, name));
        }
        return SpooledText.join(texts);
    }

    private static Object text(@Nullable Object value, String name) {
        return value instanceof SpooledText ? value : cast(value, String.class, name);
    }

    private static <T> T cast(@Nullable Object value, Class<T> type, String name) {
        if (value == null || !type.isInstance(value)) {
            throw Json.invalidField(name);
        }
        return type.cast(value);
    }
}

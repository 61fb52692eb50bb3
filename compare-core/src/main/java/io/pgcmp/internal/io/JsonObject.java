package io.pgcmp.internal.io;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.pgcmp.internal.text.TextTuple;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A JSON object that was read. Asking for a field that is absent or of another type is an illegal argument. */
public final class JsonObject {
    private final Map<String, @Nullable Object> values = new HashMap<>();

    /** Reads the object at whose start the parser stands. */
    public JsonObject(JsonParser parser) throws IOException {
        this(parser, null, Set.of());
    }

    public JsonObject(JsonParser parser, @Nullable String end, Set<String> skipped) throws IOException {
        this(parser, end, skipped, null);
    }

    /** Reads only the fields before the one named {@code end}, and of those not the {@code skipped}. Long strings wait in {@code tempFile}, if there is one. */
    public JsonObject(JsonParser parser, @Nullable String end, Set<String> skipped, @Nullable TempFile tempFile)
            throws IOException {
        if (!parser.isExpectedStartObjectToken()) {
            throw new IllegalArgumentException("a JSON object was expected");
        }
        for (String name = parser.nextFieldName(); name != null && !name.equals(end); name = parser.nextFieldName()) {
            parser.nextToken();
            if (skipped.contains(name)) {
                parser.skipChildren();
            } else {
                values.put(name, value(parser, tempFile));
            }
        }
    }

    private static @Nullable Object value(JsonParser parser, @Nullable TempFile tempFile) throws IOException {
        return switch (parser.currentToken()) {
            case VALUE_STRING ->
                tempFile != null && parser.getTextLength() > TextTuple.MAX_PIECE_BYTES
                        ? new SpooledText(parser, tempFile)
                        : parser.getText();
            case VALUE_NULL -> null;
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> parser.getDecimalValue();
            case START_ARRAY -> {
                List<@Nullable Object> items = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    items.add(value(parser, tempFile));
                }
                yield items;
            }
            default -> new JsonObject(parser, null, Set.of(), tempFile);
        };
    }

    public boolean has(String name) {
        return values.get(name) != null;
    }

    public boolean is(String name, String text) {
        return text.equals(values.get(name));
    }

    public String text(String name) {
        return cast(values.get(name), String.class, name);
    }

    public @Nullable String textOrNull(String name) {
        return values.get(name) == null && values.containsKey(name) ? null : text(name);
    }

    public boolean flag(String name) {
        return cast(values.get(name), Boolean.class, name);
    }

    /** The number times ten to the power of {@code digits}, which must be whole. */
    public long number(String name, int digits) {
        return cast(values.get(name), BigDecimal.class, name)
                .scaleByPowerOfTen(digits)
                .longValueExact();
    }

    public JsonObject object(String name) {
        return cast(values.get(name), JsonObject.class, name);
    }

    public <T> List<T> list(String name, Class<T> type) {
        List<T> items = new ArrayList<>();
        for (Object item : cast(values.get(name), List.class, name)) {
            items.add(cast(item, type, name));
        }
        return items;
    }

    /** An array of strings and nulls. */
    public List<@Nullable String> texts(String name) {
        List<@Nullable Object> texts = new ArrayList<>();
        for (Object item : cast(values.get(name), List.class, name)) {
            texts.add(item == null || item instanceof SpooledText ? item : cast(item, String.class, name));
        }
        return SpooledText.join(texts);
    }

    /** The values of these fields, in this order. */
    public TextTuple texts(List<String> names) {
        List<@Nullable Object> texts = new ArrayList<>(names.size());
        for (String name : names) {
            Object value = values.get(name);
            texts.add(value instanceof String || value instanceof SpooledText ? value : textOrNull(name));
        }
        return SpooledText.join(texts);
    }

    private static <T> T cast(@Nullable Object value, Class<T> type, String name) {
        if (value == null || !type.isInstance(value)) {
            throw new IllegalArgumentException("\"" + name + "\" is absent or has the wrong type");
        }
        return type.cast(value);
    }
}

package io.pgcmp.internal.io;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import io.pgcmp.internal.text.TextTuple;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Binds records to JSON. Fields are in snake case and enums and instants go by {@code toString}. Reading ignores
 * unknown fields, and refuses an absent or null one unless it has {@code @JsonSetter(nulls = Nulls.SET)}.
 *
 * <p>This class takes about 90 ms to load, so a run that writes only a text diff must not use it.
 */
public final class JsonBinding {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .defaultSetterInfo(JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL))
            .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
            .disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE, SerializationFeature.WRAP_EXCEPTIONS)
            .enable(DeserializationFeature.READ_ENUMS_USING_TO_STRING, DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES, DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .addModule(new SimpleModule()
                    .addDeserializer(TextTuple.class, new TupleDeserializer())
                    .addSerializer(Instant.class, ToStringSerializer.instance))
            .build();

    private static final class TupleDeserializer extends JsonDeserializer<TextTuple> {
        @Override
        public TextTuple deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            if (!parser.isExpectedStartArrayToken()) {
                throw JsonMappingException.from(parser, "an array was expected");
            }
            List<@Nullable String> values = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                values.add(parser.getValueAsString());
            }
            return TextTuple.of(values);
        }
    }

    private JsonBinding() {}

    /** Does the slow part of writing such records for the first time. */
    public static void prepare(Class<?>... records) {
        Stream.of(records).forEach(MAPPER::writerFor);
    }

    /** Writes the record and flushes. */
    public static void write(JsonGenerator json, Object record) throws IOException {
        MAPPER.writeValue(json, record);
        json.flush();
    }

    public static void writeLine(JsonGenerator json, Object record) throws IOException {
        MAPPER.writeValue(json, record);
        json.writeRaw('\n');
        json.flush();
    }

    /** Throws {@link IllegalArgumentException} for JSON that does not fit the record. */
    public static <T> T read(JsonParser parser, Class<T> record) throws IOException {
        try {
            return MAPPER.readValue(parser, record);
        } catch (JsonMappingException e) {
            // Jackson's own message would quote the file's values.
            throw Json.invalidField(e.getPath().stream()
                    .map(JsonMappingException.Reference::getFieldName)
                    .filter(Objects::nonNull)
                    .collect(Collectors.joining(".")));
        }
    }

    static <T> T convert(Map<?, ?> fields, Class<T> record) {
        try (TokenBuffer tokens = new TokenBuffer(MAPPER, false)) {
            MAPPER.writeValue(tokens, fields);
            return read(tokens.asParser(), record);
        } catch (IOException e) {
            throw new IllegalArgumentException("a value is not valid", e);
        }
    }
}

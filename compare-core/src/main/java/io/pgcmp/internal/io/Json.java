package io.pgcmp.internal.io;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.SerializedString;
import io.pgcmp.internal.text.TextTuple;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Jackson's streaming API, for rows. All else goes through {@link JsonBinding}. */
public final class Json {
    private static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .rootValueSeparator("")
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNestingDepth(16)
                    .build())
            .build();

    /** JSON lets some control characters through that a terminal obeys, or that a reader takes for a line's end. */
    private static final class ControlEscapes extends CharacterEscapes {
        private static final long serialVersionUID = 1;

        private final int[] ascii = standardAsciiEscapesForJSON();

        ControlEscapes(String alsoEscaped) {
            for (char c : (alsoEscaped + (char) 0x7F).toCharArray()) {
                ascii[c] = ESCAPE_STANDARD;
            }
        }

        @Override
        public int[] getEscapeCodesForAscii() {
            return ascii;
        }

        @Override
        public @Nullable SerializableString getEscapeSequence(int c) {
            return Escaping.isControl(c) ? new SerializedString(escape((char) c)) : null;
        }
    }

    private Json() {}

    /** Flush it and leave it open: closing would complete the JSON of a write that failed half-way. */
    public static JsonGenerator generator(OutputStream out, String alsoEscaped) throws IOException {
        return FACTORY.createGenerator(out).setCharacterEscapes(new ControlEscapes(alsoEscaped));
    }

    public static JsonParser parser(InputStream in) throws IOException {
        return FACTORY.createParser(in);
    }

    public static void texts(JsonGenerator json, String name, List<? extends @Nullable String> texts)
            throws IOException {
        json.writeArrayFieldStart(name);
        for (int i = 0; i < texts.size(); i++) {
            if (texts instanceof TextTuple values) {
                text(json, values, i);
            } else {
                json.writeString(texts.get(i));
            }
        }
        json.writeEndArray();
    }

    /** Writes one of the values, without making a string of a long one. */
    public static void text(JsonGenerator json, TextTuple values, int place) throws IOException {
        if (values.length(place) <= TextTuple.MAX_PIECE_BYTES) {
            json.writeString(values.get(place));
        } else {
            InputStream value = new ByteArrayInputStream(values.bytes(), values.start(place), values.length(place));
            json.writeString(new InputStreamReader(value, StandardCharsets.UTF_8), -1);
        }
    }

    /** Writes a string that {@code source} hands over a character at a time, so that it is never whole in memory. */
    public static void text(JsonGenerator json, Consumer<Escaping.Sink> source) throws IOException {
        json.writeRawValue("\"");
        source.accept(c -> {
            try {
                if (c == '"' || c == '\\') {
                    json.writeRaw('\\');
                }
                if (Escaping.isControl(c) || Character.isSurrogate(c)) {
                    json.writeRaw(escape(c));
                } else {
                    json.writeRaw(c);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        json.writeRaw('"');
    }

    private static String escape(char c) {
        return "\\u" + HexFormat.of().withUpperCase().toHexDigits(c);
    }

    static IllegalArgumentException invalidField(String name) {
        return new IllegalArgumentException("\"" + name + "\" is absent or has the wrong type");
    }

    public static void endLine(JsonGenerator json) throws IOException {
        json.writeEndObject();
        json.writeRaw('\n');
    }
}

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
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Jackson's streaming API, set up once. {@code ObjectMapper} takes longer to load than a small run takes in all. */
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
    private static final class Escapes extends CharacterEscapes {
        private static final long serialVersionUID = 1;

        private final int[] ascii = standardAsciiEscapesForJSON();

        Escapes(String alsoEscaped) {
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
            return Escaping.isControl(c)
                    ? new SerializedString(
                            "\\u" + HexFormat.of().withUpperCase().toHexDigits((char) c))
                    : null;
        }
    }

    private Json() {}

    /** Flush it and leave it open: closing would complete the JSON of a write that failed half-way. */
    public static JsonGenerator generator(OutputStream out, String alsoEscaped) throws IOException {
        return FACTORY.createGenerator(out).setCharacterEscapes(new Escapes(alsoEscaped));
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

    public static void endLine(JsonGenerator json) throws IOException {
        json.writeEndObject();
        json.writeRaw('\n');
    }
}

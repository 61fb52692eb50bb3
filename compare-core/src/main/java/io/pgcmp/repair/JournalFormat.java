package io.pgcmp.repair;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgcmp.catalog.Column;
import io.pgcmp.model.TableName;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The records of a journal. Each is a line: a checksum, a space, and JSON. The first is a header, the rest batches. */
final class JournalFormat {
    static final String NAME = "pgcmp journal";
    static final int VERSION = 1;
    static final int CHECKSUM_BYTES = 9;

    /**
     * Says which database was repaired.
     *
     * @param twin whether side 1 is another server with the same identity, as a clone is
     */
    record Header(
            String format, int version, String started, String dsn, String identity, String instance, boolean twin) {}

    /** One transaction. {@code groups} lists the keys that can be put back only together. */
    record Batch(long transaction, Shape table, List<List<Key>> groups) {
        static Batch of(
                Destination destination, long id, List<List<KeyEdits>> groups, IdentityHashMap<Edit, String> made) {
            int[] keyPlaces = destination.key().stream()
                    .mapToInt(destination.names()::indexOf)
                    .toArray();
            return new Batch(
                    id,
                    Shape.of(destination),
                    groups.stream()
                            .map(group -> group.stream()
                                    .map(key -> Key.of(key, keyPlaces, made))
                                    .toList())
                            .toList());
        }
    }

    /** A table as it was, and the settings under which its rows were printed. */
    record Shape(
            String schema,
            String name,
            List<String> columns,
            List<String> types,
            List<String> key,
            boolean escaped,
            String timeZone,
            List<String> searchPath) {
        static Shape of(Destination destination) {
            TableName table = destination.table().name();
            return new Shape(
                    table.schema(),
                    table.name(),
                    destination.names(),
                    destination.columns().stream().map(Column::declared).toList(),
                    destination.key(),
                    destination.escaped(),
                    destination.settings().timeZone(),
                    requireNonNull(destination.settings().searchPath()));
        }
    }

    /** What was done under one key; {@code before} has the digests of all the rows that it had. */
    record Key(List<@Nullable String> key, List<String> before, List<Row> rows) {
        static Key of(KeyEdits edits, int[] keyPlaces, IdentityHashMap<Edit, String> made) {
            List<@Nullable String> key = new ArrayList<>(keyPlaces.length);
            for (int place : keyPlaces) {
                key.add(edits.edits().get(0).values().get(place));
            }
            List<Row> rows = new ArrayList<>(1);
            for (Edit edit : edits.edits()) {
                rows.add(new Row(
                        edit.kind(), edit.was(), edit.kind() == Edit.Kind.DELETE ? null : made.get(edit), edit.old()));
            }
            return new Key(key, edits.present(), rows);
        }
    }

    /** One row: its digest before and after, and all its old values. */
    record Row(
            Edit.Kind action,
            @Nullable String was,
            @Nullable String now,
            @Nullable List<@Nullable String> old) {}

    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private JournalFormat() {}

    static ByteBuffer[] line(Record record) throws IOException {
        byte[] json = JSON.writeValueAsBytes(record);
        return new ByteBuffer[] {
            ByteBuffer.wrap(checksum(json, 0)), ByteBuffer.wrap(json), ByteBuffer.wrap(new byte[] {'\n'})
        };
    }

    /** Whether a line, without its end, has the right checksum. */
    static boolean isWhole(byte[] line) {
        return line.length > CHECKSUM_BYTES
                && Arrays.equals(checksum(line, CHECKSUM_BYTES), Arrays.copyOf(line, CHECKSUM_BYTES));
    }

    static <T> T parse(byte[] line, Class<T> type) throws IOException {
        return JSON.readValue(line, CHECKSUM_BYTES, line.length - CHECKSUM_BYTES, type);
    }

    private static byte[] checksum(byte[] bytes, int from) {
        CRC32 crc = new CRC32();
        crc.update(bytes, from, bytes.length - from);
        return (HexFormat.of().toHexDigits((int) crc.getValue()) + " ").getBytes(UTF_8);
    }
}

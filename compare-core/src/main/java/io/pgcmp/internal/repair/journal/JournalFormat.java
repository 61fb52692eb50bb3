package io.pgcmp.internal.repair.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonObject;
import io.pgcmp.internal.repair.sql.KeyEdits;
import io.pgcmp.internal.repair.sql.RowDigests;
import io.pgcmp.internal.repair.sql.RowEdit;
import io.pgcmp.internal.repair.sql.TargetTable;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.internal.text.TextTuple;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.function.Function;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/** The records of a journal. Each is a line: a checksum, a space, and JSON. The first is a header, the rest batches. */
public final class JournalFormat {
    static final String NAME = "pgcmp journal";
    static final int VERSION = 2;
    static final int CHECKSUM_BYTES = 9;
    private static final int BUFFER_BYTES = 1 << 16;

    /** Writes the fields of a JSON object. */
    interface Writing {
        void to(JsonGenerator json) throws IOException;
    }

    /**
     * Says which database was repaired.
     *
     * @param twin whether side 1 is another server with the same identity, as a clone is
     */
    public record Header(String started, String dsn, String identity, String instance, boolean twin) {
        void write(JsonGenerator json) throws IOException {
            json.writeStringField("format", NAME);
            json.writeNumberField("version", VERSION);
            json.writeStringField("started", started);
            json.writeStringField("dsn", dsn);
            json.writeStringField("identity", identity);
            json.writeStringField("instance", instance);
            json.writeBooleanField("twin", twin);
        }

        static Header read(JsonObject fields) {
            return new Header(
                    fields.text("started"),
                    fields.text("dsn"),
                    fields.text("identity"),
                    fields.text("instance"),
                    fields.flag("twin"));
        }
    }

    /** One transaction. The keys of a group can be put back only together. */
    public record Batch(long transaction, Shape table, List<List<Key>> groups) {
        public static Batch of(
                TargetTable target, long id, List<List<KeyEdits>> groups, IdentityHashMap<RowEdit, String> made) {
            int[] keyPlaces =
                    target.key().stream().mapToInt(target.names()::indexOf).toArray();
            List<List<Key>> all = new ArrayList<>(groups.size());
            for (List<KeyEdits> group : groups) {
                List<Key> keys = new ArrayList<>(group.size());
                for (KeyEdits key : group) {
                    keys.add(Key.of(key, keyPlaces, made));
                }
                all.add(keys);
            }
            return new Batch(id, Shape.of(target), all);
        }

        void write(JsonGenerator json) throws IOException {
            json.writeNumberField("transaction", transaction);
            table.write(json);
            json.writeArrayFieldStart("keys");
            for (int group = 0; group < groups.size(); group++) {
                for (Key key : groups.get(group)) {
                    json.writeStartObject();
                    json.writeNumberField("group", group);
                    key.write(json);
                    json.writeEndObject();
                }
            }
            json.writeEndArray();
        }

        static Batch read(JsonObject fields) {
            Map<Long, List<Key>> groups = new LinkedHashMap<>();
            for (JsonObject key : fields.list("keys", JsonObject.class)) {
                groups.computeIfAbsent(key.number("group", 0), group -> new ArrayList<>(1))
                        .add(Key.read(key));
            }
            return new Batch(fields.number("transaction", 0), Shape.read(fields), List.copyOf(groups.values()));
        }
    }

    /** A table as it was, and the settings under which its rows were printed and digested. */
    public record Shape(
            String schema,
            String name,
            List<String> columns,
            List<String> types,
            List<String> key,
            boolean escaped,
            String timeZone,
            List<String> searchPath,
            long seed) {
        public static Shape of(TargetTable target) {
            TableName table = target.table().name();
            return new Shape(
                    table.schema(),
                    table.name(),
                    target.names(),
                    target.columns().stream().map(Column::declared).toList(),
                    target.key(),
                    target.escaped(),
                    target.settings().timeZone(),
                    requireNonNull(target.settings().searchPath()),
                    requireNonNull(target.seed()));
        }

        void write(JsonGenerator json) throws IOException {
            json.writeStringField("schema", schema);
            json.writeStringField("name", name);
            Json.texts(json, "columns", columns);
            Json.texts(json, "types", types);
            Json.texts(json, "key", key);
            json.writeBooleanField("escaped", escaped);
            json.writeStringField("time_zone", timeZone);
            Json.texts(json, "search_path", searchPath);
            json.writeStringField("seed", Long.toString(seed));
        }

        static Shape read(JsonObject fields) {
            return new Shape(
                    fields.text("schema"),
                    fields.text("name"),
                    fields.list("columns", String.class),
                    fields.list("types", String.class),
                    fields.list("key", String.class),
                    fields.flag("escaped"),
                    fields.text("time_zone"),
                    fields.list("search_path", String.class),
                    Long.parseLong(fields.text("seed")));
        }
    }

    /** What was done under one key; {@code before} has the digests of all the rows that it had. */
    public record Key(TextTuple key, RowDigests before, List<Row> rows) {
        public static Key of(KeyEdits edits, int[] keyPlaces, IdentityHashMap<RowEdit, String> made) {
            List<Row> rows = new ArrayList<>(1);
            for (RowEdit edit : edits.edits()) {
                rows.add(new Row(
                        edit.kind(),
                        edit.was(),
                        edit.kind() == RowEdit.Operation.DELETE ? null : made.get(edit),
                        edit.old()));
            }
            RowEdit any = edits.edits().get(0);
            return new Key(requireNonNullElse(any.old(), any.values()).pick(keyPlaces), edits.present(), rows);
        }

        void write(JsonGenerator json) throws IOException {
            Json.texts(json, "key", key);
            json.writeArrayFieldStart("before");
            for (PrimitiveIterator.OfLong digests = before.stream().iterator(); digests.hasNext(); ) {
                json.writeString(Long.toString(digests.nextLong()));
            }
            json.writeEndArray();
            json.writeArrayFieldStart("rows");
            for (Row row : rows) {
                json.writeStartObject();
                row.write(json);
                json.writeEndObject();
            }
            json.writeEndArray();
        }

        static Key read(JsonObject fields) {
            List<Row> rows = new ArrayList<>(1);
            fields.list("rows", JsonObject.class).forEach(row -> rows.add(Row.read(row)));
            RowDigests before = new RowDigests();
            fields.list("before", String.class).forEach(digest -> before.add(Long.parseLong(digest)));
            return new Key(TextTuple.of(fields.texts("key")), before, rows);
        }
    }

    /** One row: its digest before and after, and all its old values. */
    public record Row(
            RowEdit.Operation action,
            @Nullable String was,
            @Nullable String now,
            @Nullable TextTuple old) {
        void write(JsonGenerator json) throws IOException {
            json.writeStringField("action", action.name());
            json.writeStringField("was", was);
            json.writeStringField("now", now);
            if (old != null) {
                // Straight from the bytes: the old rows are most of a journal.
                json.writeArrayFieldStart("old");
                for (int i = 0; i < old.size(); i++) {
                    if (old.length(i) == TextTuple.NULL) {
                        json.writeNull();
                    } else {
                        json.writeUTF8String(old.bytes(), old.start(i), old.length(i));
                    }
                }
                json.writeEndArray();
            }
        }

        static Row read(JsonObject fields) {
            return new Row(
                    RowEdit.Operation.valueOf(fields.text("action")),
                    fields.textOrNull("was"),
                    fields.textOrNull("now"),
                    fields.has("old") ? TextTuple.of(fields.texts("old")) : null);
        }
    }

    private JournalFormat() {}

    /** A record is not held in memory, so its checksum is filled in afterwards, but before the line gets its end. */
    static void append(FileChannel file, Writing record) throws IOException {
        long start = file.position();
        CRC32 sum = new CRC32();
        OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES);
        out.write(head(sum));
        JsonGenerator json = Json.generator(new CheckedOutputStream(out, sum), "");
        json.writeStartObject();
        record.to(json);
        json.writeEndObject();
        json.flush();
        out.flush();
        long end = file.position();
        file.position(start);
        out.write(head(sum));
        out.flush();
        file.position(end);
        out.write('\n');
        out.flush();
    }

    /** Whether a line, without its end, has the right checksum. */
    static boolean isWhole(InputStream line) throws IOException {
        byte[] head = line.readNBytes(CHECKSUM_BYTES);
        CRC32 sum = new CRC32();
        return line.transferTo(new CheckedOutputStream(OutputStream.nullOutputStream(), sum)) > 0
                && Arrays.equals(head(sum), head);
    }

    static <T> T parse(InputStream line, Function<JsonObject, T> reading) throws IOException {
        line.skipNBytes(CHECKSUM_BYTES);
        try (JsonParser parser = Json.parser(line)) {
            parser.nextToken();
            return reading.apply(new JsonObject(parser));
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static byte[] head(CRC32 sum) {
        return (HexFormat.of().toHexDigits((int) sum.getValue()) + " ").getBytes(UTF_8);
    }
}

package io.pgcmp.internal.repair.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonParser;
import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonBinding;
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
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/** The records of a journal. Each is a line: a checksum, a space, and JSON. The first is a header, the rest batches. */
public final class JournalFormat {
    static final String NAME = "pgcmp journal";
    static final int VERSION = 2;
    static final int CHECKSUM_BYTES = 9;
    private static final int BUFFER_BYTES = 1 << 16;

    /**
     * Says which database was repaired.
     *
     * @param twin whether side 1 is another server with the same identity, as a clone is
     */
    public record Header(
            String format, int version, String started, String dsn, String identity, String instance, boolean twin) {}

    /** One transaction. Its ID comes first, so that it can be read from a line that is cut off. */
    public record Batch(long transaction, @JsonUnwrapped Shape table, List<Key> keys) {
        public static Batch of(
                TargetTable target, long id, List<List<KeyEdits>> groups, IdentityHashMap<RowEdit, String> made) {
            int[] keyPlaces =
                    target.key().stream().mapToInt(target.names()::indexOf).toArray();
            List<Key> keys = new ArrayList<>(groups.size());
            for (int group = 0; group < groups.size(); group++) {
                for (KeyEdits key : groups.get(group)) {
                    keys.add(Key.of(group, key, keyPlaces, made));
                }
            }
            return new Batch(id, Shape.of(target), keys);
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
            @JsonFormat(shape = JsonFormat.Shape.STRING) long seed) {
        private static Shape of(TargetTable target) {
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
    }

    /**
     * What was done under one key.
     *
     * @param group the same for the keys of a batch that can be put back only together
     * @param before the digests of all the rows that it had
     */
    public record Key(int group, TextTuple key, RowDigests before, List<Row> rows) {
        private static Key of(int group, KeyEdits edits, int[] keyPlaces, IdentityHashMap<RowEdit, String> made) {
            List<Row> rows = new ArrayList<>(1);
            for (RowEdit edit : edits.edits()) {
                String now = edit.kind() == RowEdit.Operation.DELETE ? null : made.get(edit);
                rows.add(new Row(edit.kind(), edit.was(), now, edit.old()));
            }
            RowEdit any = edits.edits().get(0);
            return new Key(group, requireNonNullElse(any.old(), any.values()).select(keyPlaces), edits.present(), rows);
        }
    }

    /** One row: its digest before and after, and all its old values. */
    public record Row(
            RowEdit.Operation action,
            @JsonSetter(nulls = Nulls.SET) @Nullable String was,
            @JsonSetter(nulls = Nulls.SET) @Nullable String now,

            @JsonSetter(nulls = Nulls.SET) @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            TextTuple old) {}

    private JournalFormat() {}

    /** A record is not held in memory, so its checksum is filled in afterwards, but before the line gets its end. */
    static void append(FileChannel file, Object record) throws IOException {
        long start = file.position();
        CRC32 sum = new CRC32();
        OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES);
        out.write(head(sum));
        JsonBinding.write(Json.generator(new CheckedOutputStream(out, sum), ""), record);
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

    static <T> T parse(InputStream line, Class<T> record) throws IOException {
        line.skipNBytes(CHECKSUM_BYTES);
        try (JsonParser parser = Json.parser(line)) {
            return JsonBinding.read(parser, record);
        } catch (IllegalArgumentException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static byte[] head(CRC32 sum) {
        return (HexFormat.of().toHexDigits((int) sum.getValue()) + " ").getBytes(UTF_8);
    }
}

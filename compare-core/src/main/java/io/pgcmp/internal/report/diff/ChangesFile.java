package io.pgcmp.internal.report.diff;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.io.AtomicFile;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonObject;
import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The JSON Lines file that says what became of each difference since an audit's previous run. */
public final class ChangesFile {
    /** The kind of a schema difference. */
    public static final String SCHEMA = "schema";

    private static final String FORMAT = "pgcmp-changes";
    private static final int VERSION = 1;

    /** What became of a difference. */
    public enum State {
        NEW,
        PERSISTING,
        GONE,
        /** Known from before, in a table that failed or did not settle this time. */
        UNCHECKED,
        /** Known from before, and not found by a run that selects other tables, columns or rows. */
        DESELECTED;

        private final String text = name().toLowerCase(Locale.ROOT);

        /** Whether the next run has to account for it. */
        public boolean isOpen() {
            return this != GONE && this != DESELECTED;
        }
    }

    /**
     * One difference.
     *
     * @param key as the text diff shows it, or the phrase of a schema difference
     * @param row the values of a row that has no key
     * @param id the same in every run that finds this difference
     * @param scope the same for runs that compare the same things of its table
     */
    public record Entry(
            State state,
            String table,
            String kind,
            String key,
            @Nullable String row,
            long id,
            long scope) {
        public Entry as(State changed) {
            return new Entry(changed, table, kind, key, row, id, scope);
        }
    }

    private ChangesFile() {}

    /**
     * Writes the entries that {@code source} hands over, and counts them.
     *
     * @param basis tells which files' ids can be held against each other
     */
    public static Outcome.Change write(Path file, long basis, boolean keysOnly, Consumer<Consumer<Entry>> source) {
        Map<State, Long> counts = new java.util.EnumMap<>(State.class);
        AtomicFile.write(file, out -> {
            JsonGenerator json = Json.generator(out, "");
            json.writeStartObject();
            json.writeStringField("type", "header");
            json.writeStringField("format", FORMAT);
            json.writeNumberField("version", VERSION);
            json.writeStringField("basis", HexFormat.of().toHexDigits(basis));
            Json.endLine(json);
            source.accept(entry -> {
                counts.merge(entry.state, 1L, Long::sum);
                write(json, entry, keysOnly);
            });
            json.writeStartObject();
            json.writeStringField("type", "trailer");
            json.writeNumberField(
                    "entries",
                    counts.values().stream().mapToLong(count -> count).sum());
            Json.endLine(json);
            json.flush();
        });
        return new Outcome.Change(
                counts.getOrDefault(State.NEW, 0L),
                counts.getOrDefault(State.PERSISTING, 0L),
                counts.getOrDefault(State.GONE, 0L),
                counts.getOrDefault(State.UNCHECKED, 0L),
                counts.getOrDefault(State.DESELECTED, 0L));
    }

    private static void write(JsonGenerator json, Entry entry, boolean keysOnly) {
        try {
            json.writeStartObject();
            json.writeStringField("type", entry.state.text);
            json.writeStringField("table", entry.table);
            json.writeStringField("kind", entry.kind);
            json.writeStringField("key", entry.key);
            if (entry.row != null && !keysOnly) {
                json.writeStringField("row", entry.row);
            }
            json.writeStringField("id", HexFormat.of().toHexDigits(entry.id));
            json.writeStringField("scope", HexFormat.of().toHexDigits(entry.scope));
            Json.endLine(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Hands over each entry; then throws {@link PgcmpException} if the file was not whole. */
    public static void read(Path file, long basis, Consumer<Entry> action) {
        try (InputStream in = Files.newInputStream(file);
                JsonParser parser = Json.parser(in)) {
            JsonObject line = next(parser);
            if (!line.is("format", FORMAT)
                    || line.number("version", 0) != VERSION
                    || HexFormat.fromHexDigitsToLong(line.text("basis")) != basis) {
                throw new PgcmpException("\"" + file + "\" is of another version, or from another history");
            }
            long entries = 0;
            for (line = next(parser); !line.is("type", "trailer"); line = next(parser)) {
                action.accept(entry(line));
                entries++;
            }
            if (entries != line.number("entries", 0)) {
                throw new IllegalArgumentException("lines were added or removed");
            }
        } catch (com.fasterxml.jackson.core.JacksonException | IllegalArgumentException | ArithmeticException e) {
            throw new PgcmpException("\"" + file + "\" is damaged", e);
        } catch (IOException e) {
            throw PgcmpException.io("read \"" + file + "\"", e);
        }
    }

    private static JsonObject next(JsonParser parser) throws IOException {
        parser.nextToken();
        return new JsonObject(parser);
    }

    private static Entry entry(JsonObject line) {
        return new Entry(
                State.valueOf(line.text("type").toUpperCase(Locale.ROOT)),
                line.text("table"),
                line.text("kind"),
                line.text("key"),
                line.has("row") ? line.text("row") : null,
                HexFormat.fromHexDigitsToLong(line.text("id")),
                HexFormat.fromHexDigitsToLong(line.text("scope")));
    }
}

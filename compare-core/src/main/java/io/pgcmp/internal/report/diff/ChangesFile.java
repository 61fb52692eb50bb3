package io.pgcmp.internal.report.diff;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.io.AtomicFile;
import io.pgcmp.internal.io.Escaping;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonBinding;
import io.pgcmp.internal.io.JsonLine;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The JSON Lines file that says what became of each difference since an audit's previous run. */
public final class ChangesFile {
    /** The kind of a schema difference. */
    public static final String SCHEMA = "schema";

    private static final String FORMAT = "pgcmp-changes";
    private static final int VERSION = 1;

    /** What became of a difference. */
    public enum ChangeState {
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

        @Override
        public String toString() {
            return text;
        }
    }

    /**
     * One difference.
     *
     * @param key as the text diff shows it, or the phrase of a schema difference
     * @param row prints the values of a row that has no key, which may be too long to be made into a string
     * @param id the same in every run that finds this difference
     * @param scope the same for runs that compare the same things of its table
     */
    public record ChangeEntry(
            ChangeState state,
            String table,
            String kind,
            String key,
            @Nullable Consumer<Escaping.Sink> row,
            long id,
            long scope) {
        public ChangeEntry as(ChangeState changed) {
            return new ChangeEntry(changed, table, kind, key, row, id, scope);
        }
    }

    private record ChangesHeader(String type, String format, int version, String basis) {
        ChangesHeader(long basis) {
            this("header", FORMAT, VERSION, HexFormat.of().toHexDigits(basis));
        }
    }

    private record ChangesTrailer(String type, long entries) {}

    private ChangesFile() {}

    /**
     * Writes the entries that {@code source} hands over, and counts them.
     *
     * @param basis tells which files' ids can be compared with each other
     */
    public static Outcome.Change write(
            Path file, long basis, boolean keysOnly, Consumer<Consumer<ChangeEntry>> source) {
        Map<ChangeState, Long> counts = new EnumMap<>(ChangeState.class);
        AtomicFile.write(file, out -> {
            JsonGenerator json = Json.generator(out, "");
            JsonBinding.writeLine(json, new ChangesHeader(basis));
            source.accept(entry -> {
                counts.merge(entry.state, 1L, Long::sum);
                write(json, entry, keysOnly);
            });
            long entries = counts.values().stream().mapToLong(count -> count).sum();
            JsonBinding.writeLine(json, new ChangesTrailer("trailer", entries));
        });
        return new Outcome.Change(
                counts.getOrDefault(ChangeState.NEW, 0L),
                counts.getOrDefault(ChangeState.PERSISTING, 0L),
                counts.getOrDefault(ChangeState.GONE, 0L),
                counts.getOrDefault(ChangeState.UNCHECKED, 0L),
                counts.getOrDefault(ChangeState.DESELECTED, 0L));
    }

    private static void write(JsonGenerator json, ChangeEntry entry, boolean keysOnly) {
        try {
            json.writeStartObject();
            json.writeStringField("type", entry.state.text);
            json.writeStringField("table", entry.table);
            json.writeStringField("kind", entry.kind);
            json.writeStringField("key", entry.key);
            if (entry.row != null && !keysOnly) {
                json.writeFieldName("row");
                Json.text(json, entry.row);
            }
            json.writeStringField("id", HexFormat.of().toHexDigits(entry.id));
            json.writeStringField("scope", HexFormat.of().toHexDigits(entry.scope));
            Json.endLine(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Hands over each entry; then throws {@link PgcmpException} if the file was not whole. */
    public static void read(Path file, long basis, boolean withRows, Consumer<ChangeEntry> action) {
        try (TempFile tempFile = new TempFile();
                InputStream in = Files.newInputStream(file);
                JsonParser parser = Json.parser(in)) {
            parser.nextToken();
            if (!JsonLine.read(parser).as(ChangesHeader.class).equals(new ChangesHeader(basis))) {
                throw new PgcmpException("\"" + file + "\" is of another version, or from another history");
            }
            long entries = 0;
            Set<String> skipped = withRows ? Set.of() : Set.of("row");
            JsonLine line = next(parser, skipped, tempFile);
            for (; !line.is("type", "trailer"); line = next(parser, skipped, tempFile)) {
                action.accept(entry(line));
                entries++;
            }
            if (entries != line.as(ChangesTrailer.class).entries) {
                throw new IllegalArgumentException("lines were added or removed");
            }
        } catch (JacksonException | IllegalArgumentException e) {
            throw new PgcmpException("\"" + file + "\" is damaged", e);
        } catch (IOException e) {
            throw PgcmpException.io("read \"" + file + "\"", e);
        }
    }

    private static JsonLine next(JsonParser parser, Set<String> skipped, TempFile tempFile) throws IOException {
        parser.nextToken();
        return JsonLine.read(parser, skipped, tempFile);
    }

    private static ChangeEntry entry(JsonLine line) {
        return new ChangeEntry(
                ChangeState.valueOf(line.get("type", String.class).toUpperCase(Locale.ROOT)),
                line.get("table", String.class),
                line.get("kind", String.class),
                requireNonNullElse(line.texts(List.of("key")).get(0), ""),
                line.has("row") ? out -> line.texts(List.of("row")).forEachPiece(0, out::add) : null,
                HexFormat.fromHexDigitsToLong(line.get("id", String.class)),
                HexFormat.fromHexDigitsToLong(line.get("scope", String.class)));
    }
}

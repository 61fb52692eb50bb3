package io.pgcmp.internal.report.diff;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonLine;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.report.summary.ResultFields;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableResult;
import java.io.CharConversionException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a JSON Lines diff file, and makes sure by its checksum that the result is the one that was written. */
public final class DiffReader implements AutoCloseable {
    private static final Set<String> ROWS = Set.of("row1", "row2");

    private interface ReadAction<T> {
        T read() throws IOException;
    }

    private final Path file;
    private final JsonParser parser;
    private final JsonLine header;

    /** The object that was read last. */
    private JsonLine line;

    private boolean skipsValues;

    private DiffReader(Path file, JsonParser parser) {
        this.file = file;
        this.parser = parser;
        header = translatingErrors(this::header);
        line = header;
    }

    /** Reads the header. The rest can be read once, so the file may be a pipe. */
    public static DiffReader open(Path file) {
        try {
            JsonParser parser = Json.parser(Files.newInputStream(file));
            try {
                return new DiffReader(file, parser);
            } catch (RuntimeException e) {
                parser.close();
                throw e;
            }
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    private JsonLine header() throws IOException {
        if (!startsWithObject()) {
            throw foreign();
        }
        JsonLine first = JsonLine.read(parser);
        if (!first.is("type", "header") || !first.is("format", DiffFile.FORMAT)) {
            throw foreign();
        }
        if (!first.is("version", DiffFile.VERSION)) {
            throw refusal("has format version " + first.get("version", Integer.class))
                    .detail("This pgcmp reads version " + DiffFile.VERSION + ".")
                    .hint("Read it with the pgcmp that wrote it, or a newer one.");
        }
        return first;
    }

    private <T> T translatingErrors(ReadAction<T> reading) {
        try {
            return reading.read();
        } catch (JsonEOFException e) {
            throw cutOff();
        } catch (JacksonException | CharConversionException e) {
            // Jackson's own message would quote the file's values.
            throw damaged("it is not complete and valid JSON");
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw damaged(reason(e));
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    @Override
    public void close() {
        try {
            parser.close();
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    boolean keysOnly() {
        return translatingErrors(() -> header.get("keys_only", Boolean.class));
    }

    /** The result without its differences, as the header has it. It is not yet known to be unaltered. */
    public Result facts() {
        return translatingErrors(() -> {
            if (!header.has("side1")) {
                throw refusal("comes from a run that failed").detail(next(null).get("error", String.class));
            }
            return header.as(ResultFields.class).toResult();
        });
    }

    /**
     * Reads the rest of the file. Closing the result does nothing: the caller owns the temporary file.
     *
     * @param valuesOptional whether the rows may come empty, which is much quicker
     */
    public Result result(TempFile tempFile, boolean valuesOptional) {
        Result stated = facts();
        skipsValues = valuesOptional
                && stated.tables().stream()
                        .noneMatch(table -> table.layout().keyless()
                                && !table.layout().columns().isEmpty());
        return translatingErrors(() -> result(stated, tempFile));
    }

    private Result result(Result stated, TempFile tempFile) throws IOException {

        DiffChecksum checksum = new DiffChecksum(header.as(ResultFields.class), keysOnly());
        next(tempFile);
        List<TableResult> tables = new ArrayList<>();
        for (TableResult table : stated.tables()) {
            DifferenceSpool differences = new DifferenceSpool(tempFile);
            while (line.is("table", table.table())) {
                addDifference(table, differences, checksum, tempFile);
            }
            tables.add(table.with(differences.finish()));
        }
        checkTrailer(stated, checksum);
        if (parser.nextToken() != null) {
            throw new IllegalArgumentException("something follows the trailer");
        }
        return stated.withTables(tables);
    }

    /**
     * Reads the next line first. Until the parser meets another string it holds the last, at two bytes a character, and
     * a huge value would be in memory twice more while its rows are put together.
     */
    private void addDifference(TableResult table, DifferenceSpool differences, DiffChecksum checksum, TempFile tempFile)
            throws IOException {
        JsonLine listed = line;
        int number = parser.currentLocation().getLineNr();
        next(tempFile);
        Difference difference;
        try {
            difference = difference(listed, table.layout());
        } catch (IllegalArgumentException | DateTimeException e) {
            throw damaged(number, reason(e));
        }
        differences.add(difference);
        checksum.add(table, difference);
    }

    private Difference difference(JsonLine line, Layout layout) {
        if (!line.is("type", "difference") && !line.is("type", "unsettled")) {
            throw new IllegalArgumentException("a difference was expected");
        }
        if (!line.is("kind", "changed") && !line.is("kind", "missing") && !line.is("kind", "extra")) {
            throw new IllegalArgumentException("the kind of difference is not known");
        }
        List<@Nullable String> row1 = line.is("kind", "extra") ? null : row(line, "row1", layout);
        List<@Nullable String> row2 = line.is("kind", "missing") ? null : row(line, "row2", layout);
        List<@Nullable String> key;
        if (!layout.keyless()) {
            key = line.object("key").texts(layout.key());
        } else if (line.has("common")) {
            key = line.texts("common");
        } else {
            key = row1 != null ? row1 : Objects.requireNonNull(row2);
        }
        return new Difference(
                key, row1, row2, line.strings("columns"), line.is("type", "difference"), EvidenceFields.read(line));
    }

    private List<@Nullable String> row(JsonLine line, String field, Layout layout) {
        return skipsValues || keysOnly() ? TextTuple.NONE : line.object(field).texts(layout.columns());
    }

    private JsonLine next(@Nullable TempFile tempFile) throws IOException {
        if (parser.nextToken() == null) {
            throw cutOff();
        }
        line = JsonLine.read(parser, skipsValues ? ROWS : Set.of(), tempFile);
        return line;
    }

    private void checkTrailer(Result stated, DiffChecksum checksum) {
        if (!line.is("type", "trailer")) {
            throw new IllegalArgumentException("a difference in table order, or the trailer, was expected");
        }
        DiffFile.DiffTrailer trailer = line.as(DiffFile.DiffTrailer.class);
        if (trailer.status() != stated.status() || !trailer.counts().equals(stated.counts())) {
            throw refusal("was altered after it was written").detail("Its header and trailer disagree.");
        }
        if (!trailer.checksum().equals(checksum.keys())
                || (!skipsValues && !trailer.valuesChecksum().equals(checksum.values()))) {
            throw refusal("was altered after it was written").detail("Its contents do not match its checksum.");
        }
    }

    private boolean startsWithObject() throws IOException {
        try {
            return parser.nextToken() == JsonToken.START_OBJECT;
        } catch (JacksonException e) {
            return false;
        }
    }

    private PgcmpException foreign() {
        return new PgcmpException("\"" + file + "\" is not a pgcmp diff file in JSON Lines")
                .hint("Write one with --format jsonl.");
    }

    private static PgcmpException unreadable(Path file, IOException cause) {
        return PgcmpException.io("read diff file \"" + file + "\"", cause);
    }

    private PgcmpException cutOff() {
        return refusal("is cut off").detail("It does not end with its trailer.");
    }

    private static String reason(RuntimeException invalid) {
        return requireNonNullElse(invalid.getMessage(), "a value is not valid");
    }

    private PgcmpException damaged(String reason) {
        return damaged(parser.currentLocation().getLineNr(), reason);
    }

    private PgcmpException damaged(int lineNumber, String reason) {
        return refusal("is damaged at line " + lineNumber + ": " + reason);
    }

    private PgcmpException refusal(String fault) {
        return new PgcmpException("diff file \"" + file + "\" " + fault);
    }
}

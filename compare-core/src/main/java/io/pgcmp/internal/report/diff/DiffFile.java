package io.pgcmp.internal.report.diff;

import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.report.RunFailure;
import io.pgcmp.internal.report.summary.ResultFields;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.function.Function;

/**
 * The diff file in JSON Lines, which holds a whole {@link Result}. Reading throws a {@link
 * io.pgcmp.model.PgcmpException} for a file that is cut off, altered, foreign or of another version.
 */
public final class DiffFile {

    private DiffFile() {}

    /** Writes and flushes, and leaves the stream open. */
    public static void write(Result result, boolean keysOnly, OutputStream out) throws IOException {
        DiffWriter writer = new DiffWriter(out, keysOnly);
        writer.header(ResultFields.of(result));
        for (TableResult table : result.tables()) {
            writer.addAll(table);
        }
        writer.trailer(result.status(), result.counts(), null);
    }

    /** The same for a run that failed as a whole. */
    public static void write(RunFailure failure, boolean keysOnly, OutputStream out) throws IOException {
        DiffWriter writer = new DiffWriter(out, keysOnly);
        writer.header(ResultFields.of(failure));
        writer.trailer(Status.ERROR, Counts.ZERO, failure.error());
    }

    /**
     * The result that was written, with each table's unsettled rows after its confirmed ones. From a file without
     * values come empty rows and, for a table without a key, empty keys. The file of a failed run is refused.
     */
    public static Result read(Path file) {
        return withOwnTempFile(tempFile -> read(file, tempFile));
    }

    /** The same, for reading many files: the differences last until the caller closes {@code tempFile}. */
    public static Result read(Path file, TempFile tempFile) {
        try (DiffReader reader = DiffReader.open(file)) {
            return reader.result(tempFile, false);
        }
    }

    /** Gives a result a temporary file that is closed with it. */
    static Result withOwnTempFile(Function<TempFile, Result> reading) {
        TempFile tempFile = new TempFile();
        try {
            Result result = reading.apply(tempFile);
            return new Result(
                    result.run(), result.tables(), result.catalogFindings(), result.typedNotes(), tempFile::close);
        } catch (RuntimeException | OutOfMemoryError e) {
            tempFile.close();
            throw e;
        }
    }
}

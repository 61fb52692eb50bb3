package io.pgcmp.internal.repair.journal;

import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a journal from its last batch to its first, after checking the whole of it. */
public final class JournalReader implements AutoCloseable {
    private static final int MAX_HEADER_BYTES = 1 << 16;
    private static final Pattern BATCH_HEAD = Pattern.compile("\\w{8} \\{\"transaction\":(\\d{1,18}),");

    private record LineSpan(long start, long end) {}

    /** What the header of every version has. */
    private record FormatVersion(String format, int version) {}

    private final Path path;
    private final RandomAccessFile file;
    private final List<LineSpan> lines = new ArrayList<>();
    private boolean torn;

    public JournalReader(Path path) {
        this.path = path;
        try {
            if (!Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()) {
                throw new IOException("it is not a regular file");
            }
            file = new RandomAccessFile(path.toFile(), "r");
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Checks every line. Empty for a file that was made but never written to. */
    public Optional<JournalFormat.Header> check() {
        try {
            if (file.length() == 0) {
                return Optional.empty();
            }
            findLines();
            JournalFormat.Header header = header();
            for (int i = 1; i < lines.size(); i++) {
                if (JournalFormat.isWhole(read(lines.get(i)))) {
                    continue;
                }
                // A batch commits only once its line is on disk with its end, so only a line without one is harmless.
                if (lines.get(i).end < file.length()) {
                    throw new PgcmpException("journal \"" + path + "\" is damaged in line " + (i + 1));
                }
                torn = true;
            }
            return Optional.of(header);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Whether the last record is cut off. */
    public boolean isTorn() {
        return torn;
    }

    /** The transaction of the record that is cut off, if enough of it is there to tell. */
    public OptionalLong tornTransaction() {
        if (!torn) {
            return OptionalLong.empty();
        }
        LineSpan last = lines.get(lines.size() - 1);
        try {
            byte[] head = read(last).readNBytes(64);
            Matcher found = BATCH_HEAD.matcher(new String(head, StandardCharsets.UTF_8));
            return found.lookingAt() ? OptionalLong.of(Long.parseLong(found.group(1))) : OptionalLong.empty();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    public void forEachFromLast(Consumer<JournalFormat.Batch> action) {
        try {
            for (int i = lines.size() - (torn ? 2 : 1); i > 0; i--) {
                action.accept(JournalFormat.parse(read(lines.get(i)), JournalFormat.Batch.class));
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private JournalFormat.Header header() throws IOException {
        boolean whole =
                !lines.isEmpty() && lines.get(0).end <= MAX_HEADER_BYTES && JournalFormat.isWhole(read(lines.get(0)));
        FormatVersion header = whole ? JournalFormat.parse(read(lines.get(0)), FormatVersion.class) : null;
        if (header == null || !header.format.equals(JournalFormat.NAME)) {
            throw new PgcmpException("\"" + path + "\" is not a pgcmp journal");
        }
        if (header.version != JournalFormat.VERSION) {
            throw new PgcmpException("journal \"" + path + "\" has version " + header.version
                    + ", and this pgcmp reads version " + JournalFormat.VERSION);
        }
        return JournalFormat.parse(read(lines.get(0)), JournalFormat.Header.class);
    }

    /** A line runs from its first printable ASCII byte to its last, which leaves out a BOM, CR and blank lines. */
    private void findLines() throws IOException {
        byte[] buffer = new byte[1 << 16];
        long at = 0;
        long start = -1;
        long end = -1;
        for (int length = file.read(buffer); length > 0; length = file.read(buffer)) {
            for (int i = 0; i < length; i++, at++) {
                if (buffer[i] > ' ') {
                    start = start < 0 ? at : start;
                    end = at + 1;
                } else if (buffer[i] == '\n' && start >= 0) {
                    lines.add(new LineSpan(start, end));
                    start = -1;
                }
            }
        }
        if (start >= 0) {
            lines.add(new LineSpan(start, at));
        }
    }

    /** Good until the next call. */
    private InputStream read(LineSpan line) throws IOException {
        file.seek(line.start);
        return new InputStream() {
            private long left = line.end - line.start;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] bytes, int from, int length) throws IOException {
                int count = left > 0 || length == 0 ? file.read(bytes, from, (int) Math.min(length, left)) : -1;
                left -= Math.max(0, count);
                return count;
            }
        };
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private PgcmpException failure(IOException cause) {
        return PgcmpException.io("read journal \"" + path + "\"", cause);
    }
}

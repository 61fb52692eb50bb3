package io.pgcmp.internal.report;

import static io.pgcmp.internal.report.Examples.RUN;
import static io.pgcmp.internal.report.Examples.jsonl;
import static io.pgcmp.internal.report.Examples.orders;
import static io.pgcmp.internal.report.Examples.plain;
import static io.pgcmp.internal.report.Examples.result;
import static io.pgcmp.internal.report.Examples.row;
import static io.pgcmp.internal.report.Examples.varied;
import static io.pgcmp.internal.report.Examples.written;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.internal.io.AtomicFile;
import io.pgcmp.internal.report.diff.DiffFile;
import io.pgcmp.model.Difference;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiffFileTest {
    private static final String WHOLE = jsonl(varied(), false);

    @TempDir
    Path directory;

    @Test
    void holdsAWholeResult() throws IOException {
        try (Result read = Examples.read(file(WHOLE))) {
            assertThat(plain(read)).isEqualTo(plain(varied()));
        }
    }

    @Test
    void hasAHeaderALinePerDifferenceAndATrailer() {
        assertThat(WHOLE.lines()).hasSize(8).contains("""
                {"type":"difference","table":"public.orders","kind":"changed","key":{"id":"42"},"columns":["status"],\
                "row1":{"status":"paid","total":"19.90"},"row2":{"status":"new","total":"19.90"},"cause":null}""", """
                {"type":"unsettled","table":"public.orders","kind":"missing","key":{"id":"44"},"columns":[],\
                "row1":{"status":"new","total":"5.00"},"row2":null,"cause":null}""", """
                {"type":"difference","table":"public.log","kind":"missing","key":{},"columns":[],\
                "row1":{"at":"1.50","what":null},"row2":null,"common":["1.5",null],"cause":null}""");
        assertThat(WHOLE).containsOnlyOnce("\"common\"").contains("\\n\\u009B");
    }

    /** A change in how the checksum is made would lock out the files that users keep. */
    @Test
    void theChecksumOfThisVersionStaysAsItIs() throws IOException {
        assertThat(WHOLE).endsWith("\"checksum\":\"8b096f76\",\"values_checksum\":\"aea0fab9\"}\n");
        String withoutFindings = WHOLE.replaceFirst(",\"findings\":.*", "}").replace("8b096f76", "ae8c0ff3");
        try (Result read = Examples.read(file(withoutFindings))) {
            assertThat(read.counts()).isEqualTo(varied().counts());
        }
    }

    @Test
    void leavesValuesOutOnRequest() throws IOException {
        String keys = jsonl(varied(), true);
        assertThat(keys).doesNotContain("paid", "19.90", "1.5", "é");
        assertThat(keys).contains("\"keys_only\":true");
        try (Result read = Examples.read(file(keys))) {
            assertThat(read.tables().get(3).differences())
                    .first()
                    .isEqualTo(new Difference(row("42"), List.of(), List.of(), List.of("status"), true));
            assertThat(jsonl(read, true)).isEqualTo(keys);
        }
    }

    @Test
    void readsAFileAsAnEditorSavesIt() throws IOException {
        Path saved = file("\uFEFF\r\n" + WHOLE.replace("\n", "  \r\n\r\n"));
        try (Result read = Examples.read(saved)) {
            assertThat(plain(read)).isEqualTo(plain(varied()));
        }
    }

    @Test
    void takesAValueBeyondJacksonsDefaultLimit() throws IOException {
        String huge = "x".repeat(Integer.getInteger("pgcmp.valueBytes", 21_000_000));
        Result result = result(orders(new Difference(row("1"), row(huge, ""), null, List.of(), true)));
        Path file = directory.resolve("huge.jsonl");
        AtomicFile.write(file, out -> DiffFile.write(result, false, out));
        try (Result read = Examples.read(file)) {
            assertThat(plain(read).equals(plain(result))).isTrue();
        }
    }

    @Test
    void namesWhatIsWrongWithAFile() throws IOException {
        String withoutTrailer = WHOLE.substring(0, WHOLE.indexOf("{\"type\":\"trailer\""));
        assertRefused(withoutTrailer, "is cut off");
        assertRefused(WHOLE.substring(0, WHOLE.indexOf("19.90")), "is cut off");
        assertRefused(WHOLE.replace("paid", "void"), "was altered");
        assertRefused(WHOLE.replaceFirst(".*\"id\":\"43\".*\n", ""), "was altered");
        assertRefused(WHOLE.replace("\"trailer\",\"status\":\"error\"", "\"trailer\",\"status\":\"match\""), "altered");
        assertRefused(WHOLE.replace("\"paid\"", "paid"), "is damaged at line 4");
        assertRefused(WHOLE + WHOLE, "something follows the trailer");
        assertRefused(WHOLE.replace("\"version\":2", "\"version\":3"), "has format version 3");
        for (String foreign : List.of("", "match\n", "42 (a) NULL\n", "{\"version\":1}", "[1]")) {
            assertRefused(foreign, "is not a pgcmp diff file");
        }
        assertRefused(WHOLE.replaceFirst("\"object\":\"", "$0x"), "was altered");
        assertThatThrownBy(() -> Examples.read(directory.resolve("none"))).hasMessageContaining("no such file");
    }

    @Test
    void aFailedRunHasAnErrorAndNoResult() throws IOException {
        RunFailure failure = new RunFailure(RUN.started(), Duration.ZERO, "could not connect");
        Path file = file(written(out -> DiffFile.write(failure, false, out)));
        assertThat(file).content().contains("\"status\":\"error\"", "\"error\":\"could not connect\"");
        assertThatThrownBy(() -> Examples.read(file))
                .isInstanceOfSatisfying(
                        PgcmpException.class,
                        e -> assertThat(e.describe()).contains("a run that failed", "could not connect"));
    }

    private void assertRefused(String content, String message) throws IOException {
        Path file = file(content);
        assertThatThrownBy(() -> Examples.read(file))
                .isInstanceOf(PgcmpException.class)
                .hasMessageContainingAll(file.toString(), message);
    }

    private Path file(String content) throws IOException {
        return Files.writeString(directory.resolve("diff.jsonl"), content);
    }
}

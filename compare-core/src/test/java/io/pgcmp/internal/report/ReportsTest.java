package io.pgcmp.internal.report;

import static io.pgcmp.internal.report.Examples.changed;
import static io.pgcmp.internal.report.Examples.missing;
import static io.pgcmp.internal.report.Examples.orders;
import static io.pgcmp.internal.report.Examples.result;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportsTest {
    private static final Result MATCH = result(orders());

    @TempDir
    Path directory;

    private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    private Path diff;
    private Path summary;
    private Request request;

    @BeforeEach
    void nameTheFiles() {
        diff = directory.resolve("diff");
        summary = directory.resolve("summary.json");
        request = Request.EMPTY.with(Options.OUT, diff.toString()).with(Options.SUMMARY, summary.toString());
    }

    @Test
    void writesPrivateFilesAndNothingElse() throws IOException {
        Files.setPosixFilePermissions(Files.createFile(diff), PosixFilePermissions.fromString("rw-rw-rw-"));
        write(request, result(orders(changed(42), missing(43))));
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("diff", "summary.json");
        assertThat(List.of(mode(diff), mode(summary))).containsOnly("rw-------");
        assertThat(summary).hasContent("""
                {"version":1,"status":"different","rows1":1000,"rows2":999,"changed":1,"missing":1,"extra":0,\
                "unsettled":0,"error":null,"started":"2025-03-14T02:00:00Z","seconds":12.5,"shard":"0/1",\
                "selection":"5e1ec7",\
                "side1":{"dsn":"postgresql://auditor@db1/shop","identity":"7401/shop","version":"15.8"},\
                "side2":{"dsn":"postgresql://auditor@db2/shop","identity":"7402/shop","version":"17.2"},\
                "notes":["the servers' versions differ"],"tables":[{"table":"public.orders","status":"different",\
                "method":"digest","rows1":1000,"rows2":999,"changed":1,"missing":1,"extra":0,"unsettled":0,\
                "schema":[],"notes":[],"error":null,"seconds":0.25,"key":["id"],"numeric_key":["id"],\
                "integer_key":true,"columns":["status","total"],"table2":null}],"findings":[],"scope":[],"causes":[]}""");
    }

    @Test
    void anEarlierMatchIsGoneBeforeComparingStarts() {
        write(request, MATCH);
        try (Reports reports = Reports.open(OutputSettings.of(request), stdout)) {
            assertThat(directory).isEmptyDirectory();
            reports.fail(new PgcmpException("could not connect").hint("Is it up?"));
        }
        assertThat(diff).hasContent("# error: could not connect\n# error: hint: Is it up?\n");
        assertThat(summary).content().contains("\"status\":\"error\"", "could not connect", "\"tables\":[]");
    }

    @Test
    void anOutputThatCannotBeWrittenIsRefusedFirstAndLeavesNoMatch() {
        for (Path bad : List.of(directory.resolve("none/diff"), directory, summary.resolve("below"))) {
            write(request, MATCH);
            assertThatThrownBy(() -> Reports.open(OutputSettings.of(request.with(Options.OUT, bad.toString())), stdout))
                    .hasMessageStartingWith("could not write \"" + bad + "\": ");
            assertThat(summary).content().contains("\"status\":\"error\"");
        }
    }

    @Test
    void refusesTwoNamesForOneFile() throws IOException {
        Files.createSymbolicLink(summary, Path.of("./diff"));
        assertThatThrownBy(() -> Reports.open(OutputSettings.of(request), stdout))
                .hasMessageContaining("--summary would overwrite --out");
        Request twice = request.with(Options.OUT, "-").with(Options.SUMMARY, "/dev/stdout");
        assertThatThrownBy(() -> Reports.open(OutputSettings.of(twice), stdout))
                .hasMessageContaining("--summary would overwrite --out");
    }

    @Test
    void neverOverwritesAnInput() throws IOException {
        Files.writeString(diff, "precious");
        assertThatThrownBy(() -> Reports.open(OutputSettings.of(request, List.of(directory.resolve("./diff"))), stdout))
                .hasMessageContaining("--out would overwrite");
        assertThat(diff).hasContent("precious");
    }

    @Test
    void replacesWhatALinkLeadsTo() throws IOException {
        Files.createSymbolicLink(diff, Path.of("real"));
        write(request, result(orders(missing(1))));
        write(request, MATCH);
        assertThat(diff).isSymbolicLink();
        assertThat(directory.resolve("real")).hasContent("match\n");
    }

    @Test
    void aClosedPipeTakesTheMatchBack() throws IOException {
        OutputStream closed = OutputStream.nullOutputStream();
        closed.close();
        for (OutputStream pipe : List.of(closed, new PrintStream(closed, false, UTF_8))) {
            try (Reports reports = Reports.open(OutputSettings.of(request.with(Options.OUT, "-")), pipe)) {
                assertThatThrownBy(() -> reports.write(MATCH))
                        .hasMessageStartingWith("could not write to standard output");
            }
            assertThat(summary).content().contains("\"status\":\"error\"").doesNotContain("match");
        }
    }

    @Test
    void standardOutputSaysNoMatchWhenAFileFails() throws IOException {
        try (Reports reports = Reports.open(OutputSettings.of(request.with(Options.OUT, "-")), stdout)) {
            Files.createDirectory(summary);
            assertThatThrownBy(() -> reports.write(MATCH)).hasMessageContaining("it is a directory");
            reports.fail(new PgcmpException("said twice"));
        }
        assertThat(stdout.toString(UTF_8))
                .startsWith("# error: could not write")
                .hasLineCount(1);
    }

    private void write(Request asked, Result result) {
        try (Reports reports = Reports.open(OutputSettings.of(asked), stdout)) {
            reports.write(result);
        }
    }

    private static String mode(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }
}

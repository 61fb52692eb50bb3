package io.pgcmp.internal.io;

import static java.io.OutputStream.nullOutputStream;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.internal.report.Programs;
import io.pgcmp.model.PgcmpException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputTargetTest {
    @TempDir
    Path directory;

    @TempDir
    Path scratch;

    @Test
    void aFailedWriteLeavesTheOldFileAndNoOther() {
        Path file = directory.resolve("state");
        AtomicFile.write(file, out -> out.write('1'), AtomicFile.Flag.DURABLE);
        assertThatThrownBy(() -> AtomicFile.write(file, out -> {
                    out.write(new byte[1 << 20]);
                    throw new IOException("No space left on device");
                }))
                .isInstanceOf(PgcmpException.class)
                .hasMessage("could not write \"" + file + "\": No space left on device");
        assertThat(file).hasContent("1");
        assertThat(directory.toFile().list()).containsExactly("state");
    }

    @Test
    void sigtermLeavesNoTemporaryFile() throws IOException, InterruptedException {
        Process writer = new ProcessBuilder(Programs.java(Writer.class, directory + "/diff", "stall")).start();
        assertThat(writer.inputReader(UTF_8).readLine()).isEqualTo("writing");
        assertThat(directory).isNotEmptyDirectory();
        writer.toHandle().destroy();
        assertThat(writer.waitFor()).isEqualTo(143);
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aFifoIsWrittenInPlace() throws IOException, InterruptedException {
        Path fifo = directory.resolve("fifo");
        Programs.output(Programs.installed("mkfifo", fifo.toString()), scratch);
        Process reader = new ProcessBuilder("cat", fifo.toString()).start();
        try (OutputTarget target = OutputTarget.open(fifo, nullOutputStream())) {
            target.clear();
            target.write(out -> out.write('1'));
        }
        assertThat(reader.getInputStream()).hasContent("1");
        assertThatThrownBy(() -> AtomicFile.write(fifo, out -> {})).hasMessageEndingWith("it is not a regular file");
        assertThat(Files.exists(fifo) && !Files.isRegularFile(fifo)).isTrue();
    }

    @Test
    void aFullDeviceIsAnError() {
        Path full = Path.of("/dev/full");
        assumeTrue(Files.exists(full));
        try (OutputTarget target = OutputTarget.open(full, nullOutputStream())) {
            assertThatThrownBy(() -> target.write(out -> out.write('1')))
                    .hasMessageStartingWith("could not write \"/dev/full\": ");
        }
    }

    @Test
    void aFileThatTheShellOpenedIsAddedTo() throws IOException, InterruptedException {
        assertThat(shell("echo a > log; \"$@\" /dev/fd/7 7>> log; cat log")).isEqualTo("a\nwritten\n");
        assertThat(shell("{ echo a; \"$@\" /dev/stdout; echo b; } > log; cat log"))
                .isEqualTo("a\nwritten\nb\n");
        assertThat(shell("echo a > log; \"$@\" /dev/fd/7 7< log 2> said; cat log said"))
                .startsWith("a\n")
                .contains("it is not open for writing")
                .doesNotContain("written");
    }

    @Test
    void aLoopOfLinksIsRefused() throws IOException {
        Path loop = Files.createSymbolicLink(directory.resolve("loop"), Path.of("loop"));
        assertThatThrownBy(() -> OutputTarget.open(loop, nullOutputStream())).isInstanceOf(PgcmpException.class);
    }

    /** Runs a script in which {@code "$@"} is the writer. */
    private String shell(String script) throws IOException, InterruptedException {
        ProcessBuilder shell = Programs.installed("sh", "-c", script, "sh").directory(directory.toFile());
        shell.command().addAll(Programs.java(Writer.class));
        return Programs.output(shell, scratch);
    }

    /** Writes a line to a target; with a second argument it stalls half-way. */
    static final class Writer {
        private Writer() {}

        public static void main(String[] arguments) {
            OutputStream stdout = new FileOutputStream(FileDescriptor.out);
            try (OutputTarget target = OutputTarget.open(Path.of(arguments[0]), stdout)) {
                target.write(out -> write(out, List.of(arguments).contains("stall")));
            }
        }

        private static void write(OutputStream out, boolean stall) throws IOException {
            out.write("written\n".getBytes(UTF_8));
            if (stall) {
                System.out.println("writing");
                System.in.read();
            }
        }
    }
}

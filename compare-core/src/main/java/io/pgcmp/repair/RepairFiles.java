package io.pgcmp.repair;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.report.Reports;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Says where a repair's outputs go, and keeps them off the files that it must not lose. */
public final class RepairFiles {
    private RepairFiles() {}

    /** Opens the reports of what remains. Without {@code --apply}, {@code --out} is the script and no diff is kept. */
    public static Reports reports(Request request, OutputStream stdout) {
        boolean apply = request.get(RepairOptions.APPLY);
        List<Path> outputs = new ArrayList<>(apply ? request.all(Options.OUT) : List.of(script(request)));
        Stream.of(Options.SUMMARY, Options.HTML, Options.METRICS).forEach(file -> outputs.addAll(request.all(file)));
        List<Path> spared = new ArrayList<>(request.all(RepairOptions.FROM));
        spared.addAll(request.all(RepairOptions.JOURNAL));
        for (Path output : outputs) {
            if (isJournal(output) || spared.stream().anyMatch(path -> real(path).equals(real(output)))) {
                throw new PgcmpException("an output would overwrite \"" + output + "\"")
                        .hint("Neither a journal nor the file of --from is ever overwritten.");
            }
        }
        return Reports.open(
                apply && request.has(Options.OUT) ? request : request.with(Options.OUT, "/dev/null"), stdout);
    }

    static Path script(Request request) {
        return request.find(RepairOptions.OUT).orElse(Path.of(Script.DEFAULT_NAME));
    }

    /** With its links resolved, as far as it exists. */
    private static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException absent) {
            Path directory = path.toAbsolutePath().getParent();
            return directory == null ? path : real(directory).resolve(path.getFileName());
        }
    }

    private static boolean isJournal(Path path) {
        if (!Files.isRegularFile(path)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(path)) {
            return new String(in.readNBytes(64), UTF_8).contains("{\"format\":\"" + JournalFormat.NAME + "\"");
        } catch (IOException unreadable) {
            return false;
        }
    }
}

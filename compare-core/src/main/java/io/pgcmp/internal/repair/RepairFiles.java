package io.pgcmp.internal.repair;

import io.pgcmp.internal.io.AtomicFile;
import io.pgcmp.internal.io.OutputTarget;
import io.pgcmp.internal.report.Reports;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.repair.RepairOptions;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Says where a repair's outputs go, and keeps them off the files that it must not lose. */
public final class RepairFiles {
    private RepairFiles() {}

    /**
     * Opens the reports of what remains. Without {@code --apply}, {@code --out} is the script: an earlier one is removed,
     * and no diff is kept.
     */
    public static Reports reports(Request request, OutputStream stdout) {
        boolean apply = request.get(RepairOptions.APPLY);
        List<Path> spared = spared(request);
        if (!apply) {
            Path script = script(request);
            if (!isSpared(script, request)) {
                OutputTarget.removeEarlier(script);
            }
            spared.add(script.toString().equals("-") ? Path.of("/dev/stdout") : script);
        }
        return Reports.open(
                apply && request.has(Options.OUT) ? request : request.with(Options.OUT, "/dev/null"), stdout, spared);
    }

    /** Where the script goes. */
    public static Path script(Request request) {
        return request.find(RepairOptions.OUT).orElse(Path.of(RepairOptions.DEFAULT_SCRIPT));
    }

    static OutputTarget openScript(Request request, OutputStream stdout) {
        Path script = script(request);
        if (isSpared(script, request)) {
            throw new PgcmpException("the script would overwrite \"" + script + "\"")
                    .hint("Neither a journal nor the file of --from is ever overwritten.");
        }
        return OutputTarget.open(script, stdout);
    }

    /** The file of {@code --from}, and this run's journal, which does not exist yet. */
    private static List<Path> spared(Request request) {
        List<Path> spared = new ArrayList<>(request.all(RepairOptions.FROM));
        spared.addAll(request.all(RepairOptions.JOURNAL));
        return spared;
    }

    private static boolean isSpared(Path path, Request request) {
        return spared(request).stream().map(AtomicFile::real).anyMatch(AtomicFile.real(path)::equals);
    }
}

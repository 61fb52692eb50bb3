package io.pgcmp.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.testdata.Sides;
import io.pgcmp.testdata.Unchecked;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/** What the tests of definitions share. */
final class Schemas {
    private Schemas() {}

    static String script(String name) {
        return Unchecked.get(() -> {
            try (InputStream in = Schemas.class.getResourceAsStream("/schema/" + name + ".sql")) {
                return new String(in.readAllBytes(), UTF_8);
            }
        });
    }

    static Result compare(Request request) {
        return Pgcmp.schema(request, Listener.NONE, OutputStream.nullOutputStream());
    }

    /** For the shared servers, where other tests make roles. */
    static Request request(Sides sides, String... arguments) {
        return Comparing.request(sides, arguments).with(Options.IGNORE, "role");
    }

    static List<String> findings(Sides sides, String... arguments) {
        return lines(compare(request(sides, arguments)).findings());
    }

    static List<String> lines(List<Finding> findings) {
        return findings.stream().map(Schemas::line).toList();
    }

    /** Such as {@code index public.i: missing on side 2}, after the severity unless it is a blocker. */
    static String line(Finding finding) {
        String severity = finding.severity() == Finding.Severity.BLOCKER ? "" : finding.severity() + " ";
        return severity + finding.kind() + " " + finding.object() + ": " + finding.detail();
    }
}

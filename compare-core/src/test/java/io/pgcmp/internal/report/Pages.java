package io.pgcmp.internal.report;

import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Writes report pages as a run does. */
final class Pages {
    private Pages() {}

    static Path of(Path directory, Result result) {
        return of(directory, Request.EMPTY, reports -> reports.write(result));
    }

    static Path of(Path directory, Request options, Consumer<Reports> ending) {
        Path page = directory.resolve("report.html");
        Request request = options.with(Options.OUT, directory + "/diff").with(Options.HTML, page.toString());
        try (Reports reports = Reports.open(OutputSettings.of(request), OutputStream.nullOutputStream())) {
            ending.accept(reports);
        }
        return page;
    }
}

package io.pgcmp.internal.run;

import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.schema.SchemaReport;
import io.pgcmp.internal.schema.SchemaSettings;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import java.util.List;

/** A run that compares only definitions. */
public final class SchemaRun {
    private SchemaRun() {}

    public static Result run(Request request, Listener listener) {
        SchemaSettings settings = SchemaSettings.of(request);
        Request noTables = request.with(Options.DEFINITIONS);
        for (Option<?> option : Options.SELECTION) {
            noTables = noTables.without(option);
        }
        try (TempFile unused = new TempFile()) {
            return ComparisonRun.open(noTables, listener, unused, run -> {
                SchemaReport report = run.compareDefinitions(settings);
                return new Result(run.run(), List.of(), report.findings(), report.notes(), () -> {});
            });
        }
    }
}

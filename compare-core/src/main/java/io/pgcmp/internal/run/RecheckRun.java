package io.pgcmp.internal.run;

import io.pgcmp.internal.check.CatalogChecks;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.SelectionSettings;
import io.pgcmp.internal.report.diff.DiffReader;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Note;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** {@code compare --from}: looks again at the rows that an earlier diff file lists, and at no others. */
public final class RecheckRun {
    private RecheckRun() {}

    /** Differences go to {@code tempFile}, which the caller closes. */
    public static Result run(Request request, Listener listener, TempFile tempFile, Consumer<Result> deliver) {
        check(request);
        Path path = request.get(Options.FROM);
        try (DiffReader reader = DiffReader.open(path)) {
            EarlierDiff earlier = new EarlierDiff(path, reader);
            return ComparisonRun.open(select(request, earlier), listener, tempFile, comparison -> {
                earlier.requireServers(comparison.run());
                Result rows = earlier.recheck(comparison, false, false, ConcurrentHashMap.newKeySet());
                CatalogChecks.CatalogReport checked = comparison.checkCatalogs();
                List<TableResult> tables = new ArrayList<>(rows.tables());
                tables.addAll(checked.tables());
                List<Note> notes = new ArrayList<>(rows.typedNotes());
                notes.removeAll(comparison.notes());
                Result result = comparison.result(tables, checked.findings(), notes);
                deliver.accept(result);
                return result;
            });
        }
    }

    /** Refuses what {@code --from} rules out for any command. */
    public static void check(Request request) {
        if (!request.has(Options.FROM)) {
            return;
        }
        if (request.has(Options.METRICS)) {
            throw new PgcmpException("--metrics cannot be used with --from")
                    .detail("Metrics tell of whole tables, and --from looks only at the rows that its file lists.");
        }
        for (Option<?> option :
                List.of(Options.STATE, Options.MAX_TIME, Options.MAX_AGE, Options.SHARD, Options.EXPLAIN)) {
            if (request.has(option)) {
                throw new PgcmpException(option + " cannot be used with --from");
            }
        }
    }

    /** Where the request selects no tables, selects those of the diff file. */
    public static Request select(Request request, EarlierDiff diff) {
        if (SelectionSettings.of(request).selectsTables()) {
            return request;
        }
        Request selected = request;
        for (String table : diff.tables()) {
            selected = selected.with(Options.TABLE, table);
        }
        return selected;
    }
}

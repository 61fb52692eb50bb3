package io.pgcmp.report;

import io.pgcmp.model.NamePattern;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableName;
import io.pgcmp.model.TableResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The notes in which a jsonl diff file records {@code --table2}, so that its keys are never used on another table. */
public final class Renames {
    private Renames() {}

    /** The {@code --table2} that a table of a diff file was compared with, as it was typed. */
    public static Optional<String> find(Result file, String table) {
        String start = start(table);
        return file.notes().stream()
                .filter(note -> note.startsWith(start))
                .map(note -> note.substring(start.length()))
                .findFirst();
    }

    static Result noted(Result result, Request request) {
        List<String> notes = new ArrayList<>(result.notes());
        for (TableResult table : result.tables()) {
            if (table.method() != null
                    && (request.has(Options.TABLE2) || !request.overridden().isEmpty())) {
                NamePattern name = NamePattern.parse(table.table());
                request
                        .at(new TableName(
                                name.literalSchema().orElse(""),
                                name.literalName().orElse("")))
                        .texts(Options.TABLE2)
                        .stream()
                        .filter(renamed -> !table.table().startsWith("pg_catalog."))
                        .forEach(renamed -> notes.add(start(table.table()) + renamed));
            }
        }
        return new Result(result.run(), result.tables(), notes, result.storage());
    }

    private static String start(String table) {
        return table + " was compared with --table2 ";
    }
}

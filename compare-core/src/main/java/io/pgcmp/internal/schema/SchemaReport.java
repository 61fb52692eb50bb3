package io.pgcmp.internal.schema;

import io.pgcmp.model.Finding;
import io.pgcmp.model.Note;
import java.util.List;

/**
 * What a comparison of definitions found.
 *
 * @param notes how many definitions were compared, and what was left out
 */
public record SchemaReport(List<Finding> findings, List<Note> notes) {
    /** Stands among a comparison's tables, with the error, if its definitions could not be compared. */
    public static final String NOT_COMPARED = "definitions";
}

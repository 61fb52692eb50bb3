package io.pgcmp.internal.repair.sql;

import java.util.List;

/**
 * The writes under one key, which stand or fall together.
 *
 * @param present the digests of all the rows that side 2 was seen to have under the key
 */
public record KeyEdits(RowDigests present, List<RowEdit> edits) {}

package io.pgcmp.repair;

import java.util.List;

/**
 * The writes under one key, which stand or fall together.
 *
 * @param present the digests of all the rows that side 2 was seen to have under the key
 */
record KeyEdits(Digests present, List<Edit> edits) {}

package io.pgcmp.internal.repair;

import io.pgcmp.internal.text.TextTuple;

/**
 * A key to be repaired.
 *
 * @param differencesHash a hash of the differences that were found under it, where they were settled by time
 */
record RepairCandidate(TextTuple key, int differencesHash) {}

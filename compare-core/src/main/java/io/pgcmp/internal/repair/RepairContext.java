package io.pgcmp.internal.repair;

import io.pgcmp.internal.run.ComparisonRun;
import java.util.Set;

/**
 * What the tables of one repair share.
 *
 * @param stalls the LSNs at which this run has already waited for side 2 in vain
 */
record RepairContext(ComparisonRun comparison, RepairSettings settings, RepairWriter writer, Set<Long> stalls) {}

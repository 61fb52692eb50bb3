package io.pgcmp.model;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The confirmed differences that have one cause. Up to three transactions that were not applied have a sum each.
 *
 * @param cause null for those whose cause the servers do not show
 * @param side whose transactions are summed up: side 2's for rows that were written there or that only it has, else
 *     side 1's
 * @param replicated whether they are rows that only side 2 has, and that got there by replication
 * @param transaction the ID of the one transaction that wrote all the rows on that side; null if there are several, or
 *     one is not known
 * @param firstCommit the earliest commit time; null, like the latest, unless that of every row is known
 * @param tables how many of the rows each table has
 */
public record CauseSum(
        @Nullable Cause cause,
        Side side,
        boolean replicated,
        long rows,
        @Nullable Long transaction,
        @Nullable Instant firstCommit,
        @Nullable Instant lastCommit,
        Map<String, Long> tables) {}

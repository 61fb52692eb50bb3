package io.pgcmp.model;

import java.util.List;

/**
 * A plan in words, with its SQL.
 *
 * @param complete false if a selected table could not be compared
 */
public record Explained(List<String> lines, boolean complete) {}

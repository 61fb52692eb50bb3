package io.pgcmp.repair;

import java.util.Map;

/**
 * What an undo did, or would do.
 *
 * @param written for each table with any, the rows put back
 * @param leftAlone how many keys could not be put back; each was told to the listener
 */
public record Undone(Map<String, Written> written, long leftAlone) {}

package io.pgcmp.model;

import java.time.Duration;
import java.time.Instant;

/**
 * Which comparison a result comes from.
 *
 * @param selection a checksum of the selection options and of the names of the tables that they selected
 */
public record Run(Pair<Run.Server> servers, String selection, Shard shard, Instant started, Duration elapsed) {
    /**
     * One side.
     *
     * @param dsn printable: it holds no password
     * @param identity the cluster's system identifier and the database's name, which outlast restarts and addresses
     */
    public record Server(String dsn, String identity, String version) {}
}

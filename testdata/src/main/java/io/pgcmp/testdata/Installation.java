package io.pgcmp.testdata;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** One version of PostgreSQL's programs. */
interface Installation {
    /** Runs one of them, such as {@code initdb}, under the servers' account, and returns what it printed. */
    String run(String program, List<String> arguments);

    /** A client program that a test can start by itself. */
    Optional<Path> tool(String name);
}

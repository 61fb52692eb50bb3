package io.pgcmp.internal.audit.config;

import io.pgcmp.internal.io.AtomicFile;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Whose each path is, so that no output overwrites another, or the configuration. */
public final class PathClaims {
    /** One owner for all audits: they can share the file, since its series have labels. */
    public static final String METRICS = "the metrics";

    private final Map<Path, String> owners = new HashMap<>();

    public PathClaims(Path config) {
        owners.put(AtomicFile.real(config), "the configuration");
    }

    /** Returns what is wrong, if the path is already another's. */
    public Optional<String> claim(Path path, String owner) {
        return Optional.ofNullable(owners.putIfAbsent(AtomicFile.real(path), owner))
                .filter(first -> !first.equals(owner) && !path.equals(Path.of("/dev/null")))
                .map(first -> owner + " would overwrite " + first);
    }
}

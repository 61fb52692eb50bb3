package io.pgcmp.audit;

import io.pgcmp.report.OutputFile;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Whose each path is, so that no output overwrites another, or the configuration. */
final class Claims {
    /** One owner for all audits: they can share the file, since its series have labels. */
    static final String METRICS = "the metrics";

    private final Map<Path, String> owners = new HashMap<>();

    Claims(Path config) {
        owners.put(OutputFile.real(config), "the configuration");
    }

    /** Returns what is wrong, if the path is already another's. */
    Optional<String> claim(Path path, String owner) {
        return Optional.ofNullable(owners.putIfAbsent(OutputFile.real(path), owner))
                .filter(first -> !first.equals(owner) && !path.equals(Path.of("/dev/null")))
                .map(first -> owner + " would overwrite " + first);
    }
}

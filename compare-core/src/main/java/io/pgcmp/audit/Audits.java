package io.pgcmp.audit;

import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import java.nio.file.Path;
import java.util.List;

/** The options of {@code Pgcmp.audit}. */
public final class Audits {
    public static final Option<Path> CONFIG =
            Option.of("-c --config FILE", Path::of, "The YAML file that describes the audits.");
    public static final Option<Boolean> CHECK =
            Option.flag("--check", "Check the file, the connections and the selections; read no rows.");
    public static final List<Option<?>> OPTIONS = List.of(CONFIG, CHECK, Options.METRICS, Options.HTML);

    private Audits() {}
}

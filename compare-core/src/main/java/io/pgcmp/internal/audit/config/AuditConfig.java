package io.pgcmp.internal.audit.config;

import io.pgcmp.internal.io.OutputPaths;
import io.pgcmp.internal.text.NameSuggester;
import io.pgcmp.model.Option;
import io.pgcmp.model.PgcmpException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An audit file, checked as far as that needs no server.
 *
 * @param parallel the most comparisons that run at once
 * @param tasks in the file's order
 */
public record AuditConfig(Path history, int parallel, List<ConfiguredServer> servers, List<AuditTask> tasks) {
    /** One owner for all audits: they can share the file, since its series have labels. */
    public static final String METRICS_OWNER = "the metrics";

    private static final String VERSION = "1";
    private static final int DEFAULT_PARALLEL = 4;
    private static final List<String> KEYS = List.of("version", "history", "parallel", "servers", "defaults", "audits");

    /** Reads the file, and adds its outputs to {@code paths}. */
    public static AuditConfig read(Path file, OutputPaths paths) {
        YamlSetting root = YamlSetting.read(file);
        // Before the keys are checked, since another version may have others.
        YamlSetting version = root.entries().get("version");
        if (version != null && !version.text().equals(VERSION)) {
            throw version.error("this pgcmp reads only version " + VERSION + " of the format");
        }
        Map<String, YamlSetting> keys = root.entries(KEYS);
        YamlSetting audits = keys.get("audits");
        if (version == null || audits == null) {
            throw root.error(version == null ? "\"version: " + VERSION + "\" is missing" : "\"audits\" is missing");
        }
        Map<String, ConfiguredServer> servers = new LinkedHashMap<>();
        YamlSetting listed = keys.get("servers");
        if (listed != null) {
            named(listed).forEach(server -> servers.put(server.key(), ConfiguredServer.read(server)));
        }
        AuditTaskReader reader = new AuditTaskReader(servers, keys.get("defaults"), paths);
        YamlSetting history = keys.get("history");
        YamlSetting parallel = keys.get("parallel");
        return new AuditConfig(
                history == null ? file.resolveSibling("pgcmp-history") : history.path(text -> text),
                parallel == null ? DEFAULT_PARALLEL : parallel.parse(Option.between(1, 256)),
                List.copyOf(servers.values()),
                named(audits).stream()
                        .flatMap(audit -> reader.read(audit).stream())
                        .toList());
    }

    /** The names become those of directories. */
    private static List<YamlSetting> named(YamlSetting parent) {
        List<YamlSetting> entries = List.copyOf(parent.entries().values());
        for (YamlSetting entry : entries) {
            if (!entry.key().matches("\\w[\\w.-]{0,62}")) {
                throw entry.error("invalid name" + YamlSetting.shown(entry.key()))
                        .hint("Use up to 63 ASCII letters, digits and underscores, and . or - after the first.");
            }
        }
        return entries;
    }

    /** The tasks of the named audits, or of all if none is named. */
    public List<AuditTask> select(List<String> names) {
        List<String> known = tasks.stream().map(AuditTask::audit).toList();
        for (String name : names) {
            if (!known.contains(name)) {
                throw new PgcmpException("unknown audit" + YamlSetting.shown(name))
                        .hint(NameSuggester.hint(name, known));
            }
        }
        return tasks.stream()
                .filter(task -> names.isEmpty() || names.contains(task.audit()))
                .toList();
    }

    /** The servers that no audit uses, as when one was left out of a list of replicas. */
    public List<ConfiguredServer> unused() {
        return servers.stream()
                .filter(server ->
                        tasks.stream().noneMatch(task -> task.servers().either(server::equals)))
                .toList();
    }
}

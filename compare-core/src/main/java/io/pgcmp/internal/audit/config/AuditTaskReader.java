package io.pgcmp.internal.audit.config;

import io.pgcmp.internal.audit.history.RetentionPolicy;
import io.pgcmp.internal.io.OutputPaths;
import io.pgcmp.internal.io.StateDirectory;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.model.NamePattern;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns each audit of a file into one task for each of its replicas. */
final class AuditTaskReader {
    private static final List<Option<?>> OPTIONS = Stream.of(
                    Options.SELECTION, Options.WITH_DEFINITIONS, Options.WORK, Options.OUTPUT)
            .flatMap(List::stream)
            .toList();

    private static final List<Option<Path>> PATHS =
            List.of(Options.OUT, Options.SUMMARY, Options.HTML, Options.METRICS, Options.STATE);

    private static final List<String> KEYS = Stream.concat(
                    Stream.of("reference", "replicas", "database", "overrides", "keep"),
                    Stream.concat(Options.CONNECTION.stream(), OPTIONS.stream()).map(Option::name))
            .toList();

    private final Map<String, ConfiguredServer> servers;
    private final Map<String, YamlSetting> defaults;
    private final OutputPaths paths;

    AuditTaskReader(Map<String, ConfiguredServer> servers, @Nullable YamlSetting defaults, OutputPaths paths) {
        this.paths = paths;
        this.servers = servers;
        this.defaults = defaults == null ? Map.of() : defaults.entries(KEYS);
        options(this.defaults, "audit", "replica"); // Checks also those that every audit replaces.
    }

    List<AuditTask> read(YamlSetting audit) {
        Map<String, YamlSetting> keys = new HashMap<>(defaults);
        keys.putAll(audit.entries(KEYS));
        List<ConfiguredServer> references = servers(audit, keys, "reference", Options.DSN1);
        if (references.size() > 1) {
            throw audit.error("audit \"" + audit.key() + "\" has more than one reference");
        }
        Map<String, ConfiguredServer> sources =
                new HashMap<>(Map.of(references.get(0).source(), references.get(0)));
        YamlSetting keep = keys.get("keep");
        List<AuditTask> tasks = new ArrayList<>();
        for (ConfiguredServer replica : servers(audit, keys, "replicas", Options.DSN2)) {
            AuditTask task = new AuditTask(
                    audit.key(),
                    new Pair<>(references.get(0), replica),
                    Optional.ofNullable(keys.get("database")).map(YamlSetting::text),
                    options(keys, audit.key(), replica.name()),
                    keep == null ? RetentionPolicy.DEFAULT : keep.parse(RetentionPolicy::parse));
            // A block that was copied and not changed would leave a replica unaudited.
            ConfiguredServer same = sources.put(replica.source(), replica);
            if (same != null) {
                throw audit.error("audit \"" + audit.key() + "\" names server \"" + same + "\" twice")
                        .detail(same.equals(replica) ? null : "Server \"" + replica + "\" has the same DSN.");
            }
            try {
                ComparisonRun.check(task.options());
            } catch (PgcmpException e) {
                throw audit.error("audit \"" + audit.key() + "\": " + e.getMessage())
                        .hint(e.hint());
            }
            claimPaths(task, keys);
            tasks.add(task);
        }
        return tasks;
    }

    private List<ConfiguredServer> servers(
            YamlSetting audit, Map<String, YamlSetting> keys, String key, Option<String> inline) {
        YamlSetting names = keys.get(key);
        YamlSetting dsn = keys.get(inline.name());
        if (names != null && dsn == null) {
            return names.items().stream().map(this::server).toList();
        }
        if (names == null && dsn != null) {
            return List.of(ConfiguredServer.inline(dsn));
        }
        throw audit.error("audit \"" + audit.key() + "\" needs either \"" + key + "\" or \"" + inline.name() + "\"");
    }

    private ConfiguredServer server(YamlSetting name) {
        ConfiguredServer server = servers.get(name.text());
        if (server == null) {
            throw name.unknown("server", name.text(), servers.keySet());
        }
        return server;
    }

    private static Request options(Map<String, YamlSetting> keys, String audit, String replica) {
        Request request = Request.EMPTY;
        for (Option<?> option : OPTIONS) {
            YamlSetting setting = keys.get(option.name());
            if (setting != null && PATHS.contains(option)) {
                Path path = setting.path(text -> text.replace("{audit}", audit).replace("{replica}", replica));
                request = request.with(option, path.toString());
            } else if (setting != null) {
                for (YamlSetting value : option.repeatable() ? setting.items() : List.of(setting)) {
                    value.parse(option.parser());
                    request = request.with(option, value.text());
                }
            }
        }
        YamlSetting overrides = keys.get("overrides");
        return overrides == null ? request : override(request, overrides);
    }

    private static Request override(Request whole, YamlSetting overrides) {
        Request request = whole;
        for (YamlSetting tables : overrides.entries().values()) {
            try {
                NamePattern.parse(tables.key());
            } catch (IllegalArgumentException e) {
                throw tables.error("invalid table pattern: " + e.getMessage());
            }
            List<String> known = Options.PER_TABLE.stream().map(Option::name).toList();
            for (YamlSetting entry : tables.entries().values()) {
                if (KEYS.contains(entry.key()) && !known.contains(entry.key())) {
                    throw entry.error("\"" + entry.key() + "\" cannot be set for single tables")
                            .hint("These can: " + String.join(", ", known) + ".");
                }
            }
            request = request.forTables(tables.key(), options(tables.entries(known), "", ""));
        }
        return request;
    }

    private void claimPaths(AuditTask task, Map<String, YamlSetting> keys) {
        for (Option<Path> option : PATHS) {
            YamlSetting setting = keys.get(option.name());
            String owner = option.equals(Options.METRICS)
                    ? AuditConfig.METRICS_OWNER
                    : "\"" + option.name() + "\" of " + task.name();
            if (setting != null) {
                try {
                    Path path = paths.claim(task.options().get(option), owner);
                    if (option.equals(Options.STATE)) {
                        StateDirectory.ownFiles(path).forEach(file -> paths.claim(file, owner));
                    }
                } catch (PgcmpException conflict) {
                    throw setting.error(conflict.getMessage())
                            .hint("Give each its own path, such as one with {audit} and {replica} in it.");
                }
            }
        }
    }
}

package io.pgcmp.audit;

import io.pgcmp.model.NamePattern;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.run.Comparison;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns each audit of a file into one task for each of its replicas. */
final class TaskReader {
    private static final List<Option<?>> OPTIONS = Stream.of(Options.SELECTION, Options.WORK, Options.OUTPUT)
            .flatMap(List::stream)
            .toList();

    private static final List<Option<Path>> PATHS =
            List.of(Options.OUT, Options.SUMMARY, Options.HTML, Options.METRICS, Options.STATE);

    private static final List<String> KEYS = Stream.concat(
                    Stream.of("reference", "replicas", "database", "overrides", "keep"),
                    Stream.concat(Options.CONNECTION.stream(), OPTIONS.stream()).map(Option::name))
            .toList();

    private final Map<String, Server> servers;
    private final Map<String, Setting> defaults;
    private final Claims claims;

    TaskReader(Map<String, Server> servers, @Nullable Setting defaults, Claims claims) {
        this.claims = claims;
        this.servers = servers;
        this.defaults = defaults == null ? Map.of() : defaults.entries(KEYS);
        options(this.defaults, "audit", "replica"); // Checks also those that every audit replaces.
    }

    List<Task> read(Setting audit) {
        Map<String, Setting> keys = new HashMap<>(defaults);
        keys.putAll(audit.entries(KEYS));
        List<Server> references = servers(audit, keys, "reference", Options.DSN1);
        if (references.size() > 1) {
            throw audit.error("audit \"" + audit.key() + "\" has more than one reference");
        }
        Map<String, Server> sources = new HashMap<>(Map.of(references.get(0).source(), references.get(0)));
        List<Task> tasks = new ArrayList<>();
        for (Server replica : servers(audit, keys, "replicas", Options.DSN2)) {
            Task task = new Task(
                    audit.key(),
                    new Pair<>(references.get(0), replica),
                    Optional.ofNullable(keys.get("database")).map(Setting::text),
                    options(keys, audit.key(), replica.name()),
                    Optional.ofNullable(keys.get("keep"))
                            .map(keep -> keep.parse(Retention::parse))
                            .orElse(Retention.DEFAULT));
            // A block that was copied and not changed would leave a replica unaudited.
            Server same = sources.put(replica.source(), replica);
            if (same != null) {
                throw audit.error("audit \"" + audit.key() + "\" names server \"" + same + "\" twice")
                        .detail(same.equals(replica) ? null : "Server \"" + replica + "\" has the same DSN.");
            }
            try {
                Comparison.check(task.options());
            } catch (PgcmpException e) {
                throw audit.error("audit \"" + audit.key() + "\": " + e.getMessage())
                        .hint(e.hint());
            }
            claimPaths(task, keys);
            tasks.add(task);
        }
        return tasks;
    }

    private List<Server> servers(Setting audit, Map<String, Setting> keys, String key, Option<String> inline) {
        Setting names = keys.get(key);
        Setting dsn = keys.get(inline.name());
        if (names != null && dsn == null) {
            return names.items().stream().map(this::server).toList();
        }
        if (names == null && dsn != null) {
            return List.of(Server.inline(dsn));
        }
        throw audit.error("audit \"" + audit.key() + "\" needs either \"" + key + "\" or \"" + inline.name() + "\"");
    }

    private Server server(Setting name) {
        Server server = servers.get(name.text());
        if (server == null) {
            throw name.unknown("server", name.text(), servers.keySet());
        }
        return server;
    }

    private static Request options(Map<String, Setting> keys, String audit, String replica) {
        Request request = Request.EMPTY;
        for (Option<?> option : OPTIONS) {
            Setting setting = keys.get(option.name());
            if (setting != null && PATHS.contains(option)) {
                Path path = setting.path(text -> text.replace("{audit}", audit).replace("{replica}", replica));
                request = request.with(option, path.toString());
            } else if (setting != null) {
                for (Setting value : option.repeatable() ? setting.items() : List.of(setting)) {
                    value.parse(option.parser());
                    request = request.with(option, value.text());
                }
            }
        }
        Setting overrides = keys.get("overrides");
        return overrides == null ? request : override(request, overrides);
    }

    private static Request override(Request whole, Setting overrides) {
        Request request = whole;
        for (Setting tables : overrides.entries().values()) {
            try {
                NamePattern.parse(tables.key());
            } catch (IllegalArgumentException e) {
                throw tables.error("invalid table pattern: " + e.getMessage());
            }
            List<String> known = Options.PER_TABLE.stream().map(Option::name).toList();
            for (Setting entry : tables.entries().values()) {
                if (KEYS.contains(entry.key()) && !known.contains(entry.key())) {
                    throw entry.error("\"" + entry.key() + "\" cannot be set for single tables")
                            .hint("These can: " + String.join(", ", known) + ".");
                }
            }
            request = request.forTables(tables.key(), options(tables.entries(known), "", ""));
        }
        return request;
    }

    private void claimPaths(Task task, Map<String, Setting> keys) {
        for (Option<Path> option : PATHS) {
            Setting setting = keys.get(option.name());
            String owner =
                    option.equals(Options.METRICS) ? Claims.METRICS : "\"" + option.name() + "\" of " + task.name();
            if (setting != null) {
                claims.claim(task.options().get(option), owner).ifPresent(conflict -> {
                    throw setting.error(conflict)
                            .hint("Give each its own path, such as one with {audit} and {replica} in it.");
                });
            }
        }
    }
}

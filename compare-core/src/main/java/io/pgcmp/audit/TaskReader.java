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

    /** The paths that belong to one comparison. The metrics file is shared, since its series have labels. */
    private static final List<Option<Path>> OWN_PATHS =
            List.of(Options.OUT, Options.SUMMARY, Options.HTML, Options.STATE);

    private static final List<String> KEYS = Stream.concat(
                    Stream.of("reference", "replicas", "database", "overrides", "keep"),
                    Stream.concat(Options.CONNECTION.stream(), OPTIONS.stream()).map(Option::name))
            .toList();

    private final Map<String, Server> servers;
    private final Map<String, Setting> defaults;
    private final Map<Path, String> pathOwners = new HashMap<>();

    TaskReader(Map<String, Server> servers, @Nullable Setting defaults) {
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
            if (task.servers().same()
                    || tasks.stream().anyMatch(other -> other.replica().equals(replica.name()))) {
                throw audit.error("audit \"" + audit.key() + "\" names server \"" + replica + "\" twice");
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
            if (setting != null && (OWN_PATHS.contains(option) || option.equals(Options.METRICS))) {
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
        for (Option<Path> option : OWN_PATHS) {
            Setting setting = keys.get(option.name());
            if (setting == null) {
                continue;
            }
            Path path = task.options().get(option).toAbsolutePath().normalize();
            String claim = "\"" + option.name() + "\" of " + task.name();
            String owner = pathOwners.put(path, claim);
            if (owner != null && !path.equals(Path.of("/dev/null"))) {
                throw setting.error(claim + " would overwrite " + owner).hint("Put {audit} and {replica} in the path.");
            }
        }
    }
}

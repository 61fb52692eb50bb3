package io.pgcmp.internal.cutover;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.plan.ComparisonPlanner;
import io.pgcmp.internal.plan.RunSettings;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.schema.SchemaSettings;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.repair.RepairOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The options of {@code cutover}.
 *
 * @param deadline when {@code --timeout} has passed
 * @param state the directory of a watcher whose proof is to be used
 * @param selected what the sign-off records as selected
 * @param repeated the options that a remedy's pgcmp command must have too, quoted for a shell
 */
record CutoverSettings(
        boolean rehearsal,
        Optional<Deadline> deadline,
        Optional<Path> state,
        SessionSettings sessions,
        SchemaSettings definitions,
        String selected,
        String repeated) {

    /** Refuses the other options of a comparison, which could leave rows unchecked without the sign-off saying so. */
    static CutoverSettings of(Request request) {
        if (!request.has(Options.SUBSCRIPTION)) {
            throw new PgcmpException("cutover needs --subscription")
                    .hint("Name each subscription of side 2 that takes a part of the database.");
        }
        List<String> taken = Options.CUTOVER.stream().map(Option::name).toList();
        List<Option<?>> ofComparisons = new ArrayList<>(Options.SELECTION);
        ofComparisons.addAll(Options.WITH_DEFINITIONS);
        ofComparisons.addAll(Options.WORK);
        ofComparisons.addAll(List.of(Options.MAP, RepairOptions.FROM));
        for (Option<?> option : ofComparisons) {
            if (request.has(option) && !taken.contains(option.name())) {
                throw new PgcmpException(option + " cannot be used with cutover, which checks the whole database")
                        .hint("Leave tables out with --exclude-table.");
            }
        }
        if (!request.overridden().isEmpty()) {
            throw new PgcmpException("cutover takes no options for single tables");
        }
        String repeated = Stream.<Option<?>>of(Options.EXCLUDE_TABLE, Options.TIMEZONE)
                .flatMap(option ->
                        request.texts(option).stream().map(text -> " " + option + " " + RemedyText.word(text)))
                .collect(Collectors.joining());
        return new CutoverSettings(
                request.get(Options.REHEARSE),
                request.find(Options.TIMEOUT).map(Deadline::after),
                request.find(Options.STATE),
                SessionSettings.plain(request.get(Options.LOCK_TIMEOUT)),
                SchemaSettings.of(request),
                request.selection(),
                repeated);
    }

    boolean ignores(Finding.ObjectKind kind) {
        return definitions.ignored().contains(kind);
    }

    /** They are planned apart from the tables, and with none of the tables' options. */
    List<TablePlan> planLargeObjects(SessionPair pair, Pair<ServerFacts> servers) {
        Request request = Request.EMPTY
                .with(Options.LARGE_OBJECTS)
                .with(Options.LOCK_TIMEOUT, sessions.lockTimeout().toMillis() + "ms");
        return ComparisonPlanner.plan(pair, request, RunSettings.of(request), servers)
                .plans();
    }

    /** A command that repairs side 2, given the two DSNs in the environment. */
    String repair(String what) {
        return "pgcmp repair " + what + repeated + " --apply";
    }

    String repairRows(String table) {
        return repair("--table " + RemedyText.word(table) + " --delete");
    }
}

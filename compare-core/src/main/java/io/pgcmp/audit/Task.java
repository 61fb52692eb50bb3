package io.pgcmp.audit;

import io.pgcmp.connect.dsn.Dsn;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Request;
import io.pgcmp.report.Metrics;
import java.util.Map;
import java.util.Optional;

/**
 * One audit on one of its replicas, which is one comparison.
 *
 * @param options all but the DSNs
 */
record Task(String audit, Pair<Server> servers, Optional<String> database, Request options, Retention keep) {
    String replica() {
        return servers.side2().name();
    }

    String name() {
        return audit + "/" + replica();
    }

    Metrics.Labels labels() {
        return new Metrics.Labels(audit, replica());
    }

    Request request(Map<String, String> environment) {
        Pair<String> dsns = Pair.of(side -> {
            String dsn = servers.get(side).dsn(environment);
            return database.map(name -> Dsn.withDatabase(dsn, side, name)).orElse(dsn);
        });
        return options.with(Options.DSN1, dsns.side1()).with(Options.DSN2, dsns.side2());
    }
}

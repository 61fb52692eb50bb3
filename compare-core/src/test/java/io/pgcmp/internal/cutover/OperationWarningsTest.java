package io.pgcmp.internal.cutover;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.sql.SideSettings;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Request;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Sides;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Apart from the command's tests, which would have to wait a minute for a transaction to be long. */
class OperationWarningsTest {
    @Test
    void aLongTransactionIsNamedOnceTheRoleMaySeeItsAge() throws SQLException {
        try (Sides sides = Sides.create();
                Connection open = sides.side1().connect();
                Statement statement = open.createStatement()) {
            statement.execute("BEGIN; SELECT txid_current()");
            String role = "viewer_" + sides.side1().name();
            sides.side1().execute("CREATE ROLE " + role + " LOGIN");
            Request request = Request.of(sides.side1().dsn(role), sides.side2().dsn());
            try (SessionPool pool = new SessionPool(Pair.of(side -> SideSettings.connections(request, side)))) {
                Function<Duration, List<Finding>> warnings = age -> pool.with(
                        sessions -> new OperationWarnings(sessions, SessionSettings.plain(Duration.ofSeconds(30)))
                                .longTransactions(age, role));
                assertThat(warnings.apply(Duration.ZERO))
                        .extracting(Finding::remedy)
                        .containsExactly("On side 1: GRANT pg_read_all_stats TO \"" + role + "\"");
                sides.side1().execute("GRANT pg_read_all_stats TO " + role);

                assertThat(warnings.apply(Duration.ofHours(1))).isEmpty();
                String pid = sides.side1()
                        .value(
                                "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'");
                Supplier<List<String>> remedies = () -> warnings.apply(Duration.ZERO).stream()
                        .filter(each -> each.object().equals("process " + pid))
                        .map(Finding::remedy)
                        .toList();
                assertThat(remedies.get()).singleElement().asString().contains("then on side 1: ");
                sides.side1().execute(remedies.get().get(0).replaceFirst(".*: ", ""));
                Await.until("the warning is gone", () -> remedies.get().isEmpty());
            }
        }
    }
}

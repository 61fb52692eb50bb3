package io.pgcmp.internal.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.testdata.Sides;
import java.io.OutputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoggingTest {
    @Test
    void statementsAreLoggedWithoutKeysValuesOrPassword(@TempDir Path directory) {
        try (Sides sides = Sides.create();
                CapturedLog log = new CapturedLog()) {
            sides.both("CREATE TABLE logged (id text PRIMARY KEY, \"it's\" text)");
            sides.side1()
                    .execute(
                            "INSERT INTO logged SELECT 'secret' || i, E'\\\\'' secret' FROM generate_series(1, 500) i");
            Request request = Comparing.request(
                            sides, "--all", "--filter", "id NOT IN (E'\\' secret', $a$ ' secret $a$)")
                    .with(
                            Options.DSN2,
                            sides.side2().dsn() + (sides.side2().dsn().contains("?") ? "&" : "?")
                                    + "sslpassword=secret")
                    .with(RepairOptions.APPLY)
                    .with(RepairOptions.JOURNAL, directory.resolve("journal").toString());
            Pgcmp.repair(request, Listener.NONE, OutputStream.nullOutputStream())
                    .remaining()
                    .close();

            assertThat(sides.side2().value("SELECT count(*) FROM logged")).isEqualTo("500");
            assertThat(log.messages())
                    .anyMatch(line -> line.matches("side 2, pid \\d+, \\d+ ms: logged in to .*"
                            + sides.side2().name() + ".*"))
                    .anyMatch(line -> line.matches("side 1, pid \\d+, \\d+ ms: COPY .*\"logged\".*"))
                    .anyMatch(line -> line.matches("side 2, pid \\d+, \\d+ ms: .*INSERT INTO .*\"logged\".*"))
                    .anyMatch(line -> line.startsWith("monitor: starting with"))
                    .noneMatch(line -> line.contains("secret") || line.length() > 2100);
        }
    }

    @Test
    void anUnexpectedFailureIsLoggedWithItsStackTrace() {
        IllegalStateException bug = new IllegalStateException("a bug");
        try (CapturedLog log = new CapturedLog()) {
            assertThatThrownBy(() -> WorkerPool.both(
                            side -> {
                                throw bug;
                            },
                            failure -> {}))
                    .hasCause(bug);
            assertThat(log.records).anyMatch(record -> bug.equals(record.getThrown()));
        }
    }
}

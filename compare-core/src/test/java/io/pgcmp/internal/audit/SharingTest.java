package io.pgcmp.internal.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.Pgcmp;
import io.pgcmp.audit.AuditListener;
import io.pgcmp.audit.Audits;
import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.audit.config.AuditConfig;
import io.pgcmp.internal.audit.config.AuditTask;
import io.pgcmp.internal.audit.schedule.ConnectionBudgets;
import io.pgcmp.internal.audit.schedule.ConnectionSlots;
import io.pgcmp.internal.libpq.Dsn;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharingTest {

    @TempDir
    Path directory;

    @Test
    void aSmallJobDoesNotStarveALargeOne() {
        Map<String, Integer> limits = Map.of("s", 4, "t", 2);
        List<ConnectionSlots> jobs = Stream.of(Map.of("s", 2), Map.of("s", 4), Map.of("s", 2), Map.of("t", 2))
                .map(needs -> new ConnectionSlots(directory, needs, limits))
                .toList();

        assertThat(jobs).map(ConnectionSlots::tryTake).containsExactly(true, false, false, true);
        jobs.get(0).release();
        assertThat(jobs.subList(1, 3)).map(ConnectionSlots::tryTake).containsExactly(true, false);
        assertThat(jobs.get(2).awaitedServer()).isEqualTo("s");
        jobs.get(1).release();
        assertThat(jobs.get(2).tryTake()).isTrue();
        jobs.forEach(ConnectionSlots::release);
    }

    @Test
    void everyJobRunsAndNoBudgetIsPassed() {
        record Job(Map<String, Integer> needs, ConnectionSlots slots) {}
        Random random = new Random(8);
        Map<String, Integer> limits = Map.of("0", 3, "1", 5, "2", 9, "3", 4);
        for (int round = 0; round < 50; round++) {
            List<Job> waiting = new ArrayList<>();
            for (int i = 0; i < 12; i++) {
                Map<String, Integer> needs = new HashMap<>();
                random.ints(2, 0, 4)
                        .mapToObj(Integer::toString)
                        .forEach(server -> needs.put(server, 1 + random.nextInt(limits.get(server))));
                waiting.add(new Job(needs, new ConnectionSlots(directory, needs, limits)));
            }
            List<Job> running = new ArrayList<>();
            for (int ended = 0; ended < 12; ended++) {
                waiting.removeIf(job -> running.size() < 3 && job.slots.tryTake() && running.add(job));
                assertThat(running).isNotEmpty();
                limits.forEach((server, limit) -> assertThat(running.stream()
                                .mapToInt(job -> job.needs.getOrDefault(server, 0))
                                .sum())
                        .isLessThanOrEqualTo(limit));
                running.remove(random.nextInt(running.size())).slots.release();
            }
            assertThat(waiting).isEmpty();
        }
    }

    @Test
    void aBudgetBelongsToTheAddressAndLowersJobs() throws IOException {
        AuditConfig config = ConfigTest.read(Files.writeString(directory.resolve("audit.yaml"), """
                version: 1
                servers:
                  a: {dsn: host=a port=1 dbname=x, connections: 7}
                  alias: {dsn: 'postgresql://a:1/y', connections: 20}
                  b: {dsn: host=b port=1}
                  c: {dsn: host=c port=1, connections: 3}
                defaults: {all: true, jobs: 8}
                audits:
                  apart: {reference: alias, replicas: b}
                  together: {reference: a, replicas: alias}
                  cramped: {reference: c, dsn2: host=c port=1 dbname=other}
                """));
        ConnectionBudgets budgets = new ConnectionBudgets(config, Map.of());
        List<AuditTask> tasks = config.tasks();

        assertThat(budgets.limits()).isEqualTo(Map.of("a:1", 7, "b:1", 7, "c:1", 3));
        assertThat(budgets.jobs(tasks.get(0))).isEqualTo(6);
        assertThat(budgets.jobs(tasks.get(1))).isEqualTo(2);
        assertThat(tasks)
                .map(task -> budgets.needs(task).toString())
                .containsExactly("{a:1=7, b:1=7}", "{a:1=6}", "{c:1=2}");
        assertThatThrownBy(() -> budgets.jobs(tasks.get(2))).hasMessageContaining("too small");
    }

    @Test
    void slotsThatAnotherHoldsAreWaitedFor() throws IOException {
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TABLE t (id int PRIMARY KEY)");
            Path file = Files.writeString(directory.resolve("audit.yaml"), """
                    version: 1
                    audits:
                      one: {dsn1: '%s', dsn2: '%s', all: true}
                    """.formatted(
                            sides.side1().dsn(), sides.side2().dsn()));
            AuditConfig config = ConfigTest.read(file);
            ConnectionBudgets budgets = new ConnectionBudgets(config, Map.of());
            ConnectionSlots other = new ConnectionSlots(config.history(), budgets.limits(), budgets.limits());
            assertThat(other.tryTake()).isTrue();
            List<String> notices = new CopyOnWriteArrayList<>();
            AuditListener listener = new AuditListener() {
                @Override
                public void notice(String message) {
                    notices.add(message);
                    other.release();
                }
            };

            List<Outcome> outcomes = Pgcmp.audit(
                    Request.EMPTY.with(Audits.CONFIG, file.toString()),
                    List.of(),
                    listener,
                    OutputStream.nullOutputStream());

            assertThat(outcomes).map(Outcome::status).containsExactly(Status.MATCH);
            assertThat(notices).first().asString().startsWith("one/dsn2: waiting for connections to 127.0.0.1:");
        }
    }

    @Test
    void theDatabaseIsSetInEveryFormOfDsn() {
        String name = "it's a\\ &db=?/é+%";
        String expected = Dsn.parse("host=h port=1 user=u dbname='it\\'s a\\\\ &db=?/é+%'", Side.ONE)
                .toString();

        assertThat(List.of(
                        "host=h port=1 user=u dbname=old",
                        "postgresql://u@h:1",
                        "postgresql://u:p@h:1/old?",
                        "postgres://h:1/old?user=u&application_name=me%40home",
                        "jdbc:postgresql://h:1/old?user=u",
                        "jdbc:postgresql://h:1/old?user=u&password=p@ss"))
                .map(dsn -> Dsn.parse(Dsn.withDatabase(dsn, Side.ONE, name), Side.ONE)
                        .toString())
                .containsOnly(expected);
        assertThatThrownBy(() -> Dsn.withDatabase("host=h dbname=old password=", Side.ONE, "new"))
                .hasMessageContaining("could not set");
    }
}

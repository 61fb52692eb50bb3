package io.pgcmp.internal.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.Background;
import io.pgcmp.internal.audit.config.AuditConfig;
import io.pgcmp.internal.audit.config.AuditTask;
import io.pgcmp.internal.audit.schedule.AuditQueue;
import io.pgcmp.internal.audit.schedule.ConnectionBudgets;
import io.pgcmp.internal.audit.schedule.ConnectionSlots;
import io.pgcmp.internal.libpq.Dsn;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Side;
import io.pgcmp.testdata.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharingTest {
    private record Job(String name, Map<String, Integer> needs) {}

    @TempDir
    Path directory;

    @Test
    void auditsTakeTurnsAndASmallJobDoesNotStarveALargeOne() {
        Job first = new Job("a1", Map.of("s", 2));
        Job large = new Job("b1", Map.of("s", 4));
        Job small = new Job("a2", Map.of("s", 2));
        Job elsewhere = new Job("a3", Map.of("t", 2));
        AuditQueue<Job> turns = new AuditQueue<>(
                List.of(List.of(first, small, elsewhere), List.of(large)), Job::needs, Map.of("s", 4, "t", 2), 9);

        assertThat(turns.start()).containsExactly(first, elsewhere);
        turns.end(first);
        assertThat(turns.start()).containsExactly(large);
        turns.end(large);
        assertThat(turns.start()).containsExactly(small);
    }

    @Test
    void everyJobRunsAndNoBudgetIsPassed() {
        Random random = new Random(8);
        Map<String, Integer> limits = Map.of("0", 3, "1", 5, "2", 9, "3", 4);
        for (int round = 0; round < 500; round++) {
            List<List<Job>> groups = new ArrayList<>();
            for (int i = 0; i < 12; i++) {
                Map<String, Integer> needs = new HashMap<>();
                random.ints(2, 0, 4)
                        .mapToObj(Integer::toString)
                        .forEach(server -> needs.put(server, 1 + random.nextInt(limits.get(server))));
                groups.add(List.of(new Job("job" + i, needs)));
            }
            AuditQueue<Job> turns = new AuditQueue<>(groups, Job::needs, limits, 3);
            List<Job> running = new ArrayList<>();
            for (int ended = 0; ended < groups.size(); ended++) {
                running.addAll(turns.start());
                assertThat(running).hasSizeBetween(1, 3);
                limits.forEach((server, limit) -> assertThat(running.stream()
                                .mapToInt(job -> job.needs.getOrDefault(server, 0))
                                .sum())
                        .isLessThanOrEqualTo(limit));
                turns.end(running.remove(random.nextInt(running.size())));
            }
            assertThat(turns.isOver()).isTrue();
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
    void seatsThatAnotherHoldsAreWaitedFor() {
        SortedMap<String, Integer> needs = new TreeMap<>(Map.of("a:1", 3, "b:1", 3));
        Map<String, Integer> limits = Map.of("a:1", 6, "b:1", 5);
        List<String> notices = new CopyOnWriteArrayList<>();
        try (ConnectionSlots second = new ConnectionSlots(new Listener() {
            @Override
            public void notice(String message) {
                notices.add(message);
            }
        })) {
            CompletableFuture<Boolean> waiting;
            try (ConnectionSlots first = new ConnectionSlots(Listener.NONE)) {
                first.take(directory, needs, limits);
                waiting = Background.start(() -> {
                    second.take(directory, needs, limits);
                    return true;
                });
                Await.until("it waits", () -> !notices.isEmpty());
                assertThat(waiting).isNotDone();
            }
            assertThat(waiting.join()).isTrue();
        }
        assertThat(notices).singleElement().asString().contains("b:1");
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

package io.pgcmp.internal.watch;

import static io.pgcmp.Comparing.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.settle.SessionSource;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Pair;
import io.pgcmp.testdata.Sides;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** A watcher falls back on single checks without a word, so only this shows that a batch clears anything. */
class KeyBatchTest {
    @Test
    void onlyTablesWhoseUniqueKeysAreAllEqualAreCleared() {
        try (Sides sides = Sides.create()) {
            for (String table : List.of("changed", "equal", "extra", "missing")) {
                sides.both("CREATE TABLE %1$s (id int PRIMARY KEY, value int); INSERT INTO %1$s VALUES (1, 0), (2, 0)"
                        .formatted(table));
            }
            sides.both("CREATE TABLE keyless (id int)");
            sides.side2()
                    .execute(
                            "UPDATE changed SET value = 1 WHERE id = 2; INSERT INTO extra VALUES (3, 0); DELETE FROM missing WHERE id = 2");
            Watching.withRun(request(sides, "--all"), run -> {
                List<KeyBatch> batches = KeyBatch.of(run.comparisonPlan().plans().stream()
                        .map(KeyBatchTest::work)
                        .filter(KeyBatch::takes)
                        .toList());
                assertThat(batches).hasSize(1);
                SessionPool pool = run.context().sessionPool();
                List<KeyWork> equal = pool.with(sessions -> batches.get(0).equal(SessionSource.of(sessions, pool)));
                return assertThat(equal).extracting(work -> work.plan().name()).containsExactly("public.equal");
            });
        }
    }

    private static KeyWork work(TablePlan plan) {
        AtomicLong bytes = new AtomicLong();
        ChangedKeys keys = new ChangedKeys(bytes);
        List.of("1", "2", "3").forEach(id -> keys.add(TextTuple.of(List.of(id))));
        return new KeyWork(
                new WatchedTable(plan, bytes, OpenDifferences::close),
                plan,
                keys,
                OpenDifferences.none(List.of()),
                false,
                new Generation(1, new Pair<>(0L, 0L), Instant.now()));
    }
}

package io.pgcmp.internal.run.budget;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.pgcmp.Comparing;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.KeyRange;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.run.budget.SavedTable.SavedSlice;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Method;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Request;
import io.pgcmp.model.Shard;
import io.pgcmp.model.TableResult;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableCutterTest {
    private static final String WITHOUT_A_KEY =
            "CREATE TABLE t (id int, note text); INSERT INTO t SELECT i, repeat('x', 1000) FROM generate_series(1, 700) i";
    private static final String CANNOT_BE_CUT = "cannot be cut finer, so it needs a longer one";

    private final Sides sides = Sides.create();
    private final TempFile tempFile = new TempFile();

    @TempDir
    Path state;

    @AfterEach
    void close() {
        tempFile.close();
        sides.close();
    }

    @Test
    void onlyATableInKeyOrderIsCutFinely() {
        sides.both("""
                CREATE TABLE serial (id int PRIMARY KEY, note text); CREATE TABLE shuffled (LIKE serial INCLUDING ALL);
                INSERT INTO serial SELECT i, repeat('x', 1000) FROM generate_series(1, 6000) i;
                INSERT INTO shuffled SELECT * FROM serial ORDER BY md5(id::text); ANALYZE serial, shuffled""");
        sides.side2().execute("DELETE FROM serial WHERE id <= 700; CLUSTER serial USING serial_pkey");
        planned("1s", run -> {
            assertThat(cut(run, 0, 0.5)).hasSize(1);
            assertThat(cut(run, 0, 2))
                    .hasSize(40)
                    .noneMatch(slice -> slice.range().equals(KeyRange.ALL));
            assertThat(cut(run, 0, 2).subList(12, 40))
                    .as("each side's share of the heap starts where it has the range's rows, seven to a page")
                    .allSatisfy(slice -> {
                        long first = Long.parseLong(slice.range().after().get(0));
                        Pair<Slice.Pages> pages = requireNonNull(slice.pages());
                        assertThat(pages.side1().from()).isCloseTo(first / 7, within(2L));
                        assertThat(pages.side2().from()).isCloseTo((first - 700) / 7, within(2L));
                    });
            assertThat(cut(run, 1, 2)).extracting(Slice::hashClass).containsExactly(new Shard(0, 2), new Shard(1, 2));
            assertThat(cut(run, 1, 60)).allMatch(slice -> slice.range().equals(KeyRange.ALL));
            assertThat(cut(run, 1, 70))
                    .hasSizeGreaterThan(70)
                    .noneMatch(slice -> slice.range().equals(KeyRange.ALL));
        });
    }

    @Test
    void aTableThatStaysTooSlowIsCutFinerUntilThatCannotHelp() {
        sides.both(WITHOUT_A_KEY);
        planned(
                "1h",
                run -> nights(run, open -> {
                    List<Integer> counts = new ArrayList<>();
                    List<String> notes = List.of();
                    for (int night = 1; night <= 6; night++) {
                        TableCoverage table = open.apply(night);
                        table.cut(run.retry());
                        counts.add(table.slices().size());
                        table.begin(0, night);
                        if (night > 1) {
                            // A quick slice beside the slow one must not undo the finer cut.
                            table.compared(1, equalAfter(table, Duration.ZERO), night);
                        }
                        table.tooSlow(0, Duration.ofHours(1));
                        notes = table.finish(1, tempFile).notes();
                    }
                    assertThat(counts).isSorted().startsWith(1).endsWith(12);
                    assertThat(notes).anyMatch(note -> note.endsWith(CANNOT_BE_CUT));

                    TableCoverage quick = open.apply(10);
                    assertThat(quick.rank(11))
                            .as("the other classes would not fit either, so other tables go first")
                            .isEqualTo(6);
                    quick.begin(0, 10);
                    assertThat(quick.rank(0))
                            .as("it keeps failing, and waits for its turn")
                            .isEqualTo(10);
                    quick.begunTooLate(0);
                    assertThat(quick.rank(0)).as("the next run begins with it").isZero();

                    IntStream.range(0, 12)
                            .forEach(slice -> quick.compared(slice, equalAfter(quick, Duration.ofMinutes(9)), 10));
                    quick.cut(run.retry());
                    assertThat(quick.slices())
                            .as("few scans, once a round has shown them to be quick")
                            .hasSize(3);
                }));
    }

    @Test
    void oneSlowRunKeepsACutThatHasFittedAndASecondKeepsTheRound() {
        sides.both(WITHOUT_A_KEY);
        planned(
                "1h",
                run -> nights(run, open -> {
                    List<List<Long>> ages = new ArrayList<>();
                    for (int night = 1; night <= 5; night++) {
                        TableCoverage table = open.apply(night);
                        table.cut(run.retry());
                        ages.add(IntStream.range(0, table.slices().size())
                                .mapToObj(table::comparedAt)
                                .toList());
                        if (night == 2) {
                            table.compared(1, equalAfter(table, Duration.ofMinutes(50)), night);
                        } else {
                            table.begin(0, night);
                            table.tooSlow(0, Duration.ofHours(1));
                        }
                    }
                    assertThat(ages)
                            .containsExactly(
                                    List.of(0L),
                                    List.of(0L, 0L, 0L, 0L),
                                    List.of(0L, 2L, 0L, 0L),
                                    List.of(0L, 2L, 0L, 0L),
                                    List.of(0L, 2L, 0L, 0L, 0L, 2L, 0L, 0L));
                }));
    }

    @Test
    void aTableWithoutAKeyIsCutDownToItsPartitionsAndNoFurther() {
        partitioned("id int");
        planned("1s", run -> {
            nights(run, open -> {
                List<Integer> counts = new ArrayList<>();
                List<String> notes = List.of();
                for (int night = 1; night <= 3; night++) {
                    TableCoverage table = open.apply(night);
                    table.cut(run.retry());
                    counts.add(table.slices().size());
                    table.tooSlow(0, Duration.ofSeconds(1));
                    notes = table.finish(1, tempFile).notes();
                }
                assertThat(counts).containsExactly(1, 65, 130);
                assertThat(notes).anyMatch(note -> note.endsWith(CANNOT_BE_CUT));
            });
            assertThat(cut(run, 0, 200))
                    .as("no class of the hash would fit where a partition does not")
                    .hasSize(130);
        });
    }

    @Test
    void partitionsThatDoNotFitGiveWayToKeyRangesButNotToClassesOfTheHash() {
        partitioned("id int, tag text, PRIMARY KEY (id)");
        planned(
                "1s",
                run -> assertThat(cut(run, 0, 200))
                        .hasSizeGreaterThan(130)
                        .allMatch(slice -> slice.range().partitionKey() == null));

        sides.both("ALTER TABLE t DROP CONSTRAINT t_pkey; UPDATE t SET tag = 'a'");
        sides.side2().execute("ALTER TABLE t ALTER tag TYPE text COLLATE \"und-x-icu\"");
        sides.both("ALTER TABLE t ADD PRIMARY KEY (tag, id)");
        planned("1s", run -> {
            assertThat(run.comparisonPlan().plans().get(0).ordered()).isFalse();
            assertThat(cut(run, 0, 200))
                    .hasSize(130)
                    .allMatch(slice -> slice.range().partitionKey() != null);
        });
    }

    /** Makes table {@code t} with 130 partitions by {@code id}. */
    private void partitioned(String columns) {
        sides.both("CREATE TABLE t (" + columns + ") PARTITION BY RANGE (id);" + """
                DO $$ BEGIN FOR i IN 0..129 LOOP
                  EXECUTE format('CREATE TABLE t%s PARTITION OF t FOR VALUES FROM (%s) TO (%s) WITH (fillfactor = 10)',
                                 i, 200 * i, 200 * i + 200);
                END LOOP; END $$;
                INSERT INTO t SELECT generate_series(0, 25999)""");
    }

    private void planned(String maxTime, Consumer<ComparisonRun> test) {
        Request request = Comparing.request(sides, "--all", "--state", "unused", "--max-time", maxTime);
        ComparisonRun.open(request, Listener.NONE, tempFile, run -> {
            test.accept(run);
            return true;
        });
    }

    /** Gives the test a way to open the first table's coverage as of a night. */
    private void nights(ComparisonRun run, Consumer<IntFunction<TableCoverage>> test) {
        TablePlan plan = run.comparisonPlan().plans().get(0);
        try (CoverageStore store = new CoverageStore(state, run.run(), tempFile)) {
            test.accept(night -> new TableCoverage(store, plan, Shard.WHOLE, Map.of(), night));
        }
    }

    private static TableResult equalAfter(TableCoverage table, Duration elapsed) {
        return table.plan().result(Method.DIGEST, Counts.ZERO, elapsed, List.of(), List.of());
    }

    /** The slices of a table that takes so many runs. */
    private static List<Slice> cut(ComparisonRun run, int table, double runs) {
        TablePlan plan = run.comparisonPlan().plans().get(table);
        TableCutter cutter =
                new TableCutter(plan, Shard.WHOLE, plan.runSettings().budget().orElseThrow());
        long rate = (long) (cutter.bytes() / runs);
        return cutter.slices(cutter.cut(run.retry(), new TableCutter.Cut(List.of(SavedSlice.NEW), false), rate, false)
                .slices());
    }
}

package io.pgcmp.internal.run;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Drift is planted and repaired, tables come, grow and are altered, and runs are killed. {@code -Dmonth.runs} repeats it. */
class MonthOfNightsTest {
    private static final int MAX_AGE_DAYS = 7;
    private static final int MAX_TABLES = 5;
    private static final Pattern DIFFERENCE = Pattern.compile("(public\\.t\\d) \\w+ \\[0*(\\d+)\\b.*");

    private record DriftedRow(String table, int id) {}

    private final Map<DriftedRow, Instant> planted = new LinkedHashMap<>();
    private final Set<DriftedRow> reported = new HashSet<>();

    /** A repair deletes the row on both sides, so it cannot drift again. */
    private final Set<DriftedRow> used = new HashSet<>();

    private final List<String> tables = new ArrayList<>();
    private final Map<String, Integer> rows = new HashMap<>();

    static IntStream seeds() {
        int first = Integer.getInteger("month.seed", 1);
        return IntStream.range(first, first + Integer.getInteger("month.runs", 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void driftIsReportedInTimeAndUntilItIsRepaired(int seed, @TempDir Path state) {
        SplittableRandom random = new SplittableRandom(seed);
        try (Sides sides = Sides.create()) {
            IntStream.range(0, 3).forEach(i -> addTable(sides));
            Nights nights = new Nights(sides, state, "--all", "--max-time", "30min", "--max-age", MAX_AGE_DAYS + "d");
            Set<Status> verdicts = new HashSet<>();
            for (int night = 1; night <= 30; night++) {
                if (night <= 22) {
                    day(sides, random, nights.evening().plus(Duration.ofHours(12)), night);
                } else {
                    List.copyOf(reported).forEach(row -> repair(sides, row));
                }
                if (night % 7 == 3) {
                    nights.killAfter(random.nextInt(25));
                } else {
                    Comparing.Outcome outcome = nights.next();
                    check(outcome, nights.evening());
                    verdicts.add(outcome.status());
                }
            }
            assertThat(planted).isEmpty();
            assertThat(verdicts).contains(Status.MATCH, Status.DIFFERENT);
        }
    }

    private void check(Comparing.Outcome outcome, Instant now) {
        assertThat(outcome.errors()).isEmpty();
        List<DriftedRow> found =
                outcome.differences().stream().map(MonthOfNightsTest::row).toList();
        assertThat(found)
                .as("each is real, and listed once")
                .doesNotHaveDuplicates()
                .allMatch(planted::containsKey);
        assertThat(found).as("none is lost").containsAll(reported);
        reported.addAll(found);
        Instant cutoff = now.minus(Duration.ofDays(MAX_AGE_DAYS));
        planted.forEach((row, since) -> {
            Instant verified = Nights.coverage(outcome, row.table).verifiedAt();
            if (since.isBefore(cutoff) || (verified != null && since.isBefore(verified))) {
                assertThat(found).as("planted at " + since).contains(row);
            }
        });
        for (TableResult table : outcome.tables()) {
            if (table.status() == Status.MATCH) {
                assertThat(Nights.coverage(outcome, table.table()).verifiedAt()).isAfter(cutoff.minusSeconds(600));
            }
        }
    }

    private static DriftedRow row(String difference) {
        Matcher parts = DIFFERENCE.matcher(difference);
        assertThat(parts.matches()).as(difference).isTrue();
        return new DriftedRow(parts.group(1), Integer.parseInt(parts.group(2)));
    }

    private void day(Sides sides, SplittableRandom random, Instant noon, int number) {
        String table = tables.get(random.nextInt(tables.size()));
        DriftedRow row = new DriftedRow(table, 1 + random.nextInt(requireNonNull(rows.get(table))));
        if (random.nextInt(3) > 0 && used.add(row)) {
            planted.put(row, noon);

            (random.nextBoolean() ? sides.side1() : sides.side2())
                    .execute("DELETE FROM " + table + " WHERE id::int = " + row.id);
        }
        planted.keySet().stream()
                .filter(each -> random.nextInt(5) == 0)
                .toList()
                .forEach(each -> repair(sides, each));
        // The rows of a table without a key cannot be looked up once it has other columns.
        String keyed = tables.get(random.nextInt(2));
        switch (random.nextInt(10)) {
            case 0 -> addTable(sides);
            case 1 -> sides.both("ALTER TABLE " + keyed + " ADD c" + number + " int");
            case 2 -> sides.side2().execute("VACUUM FULL " + table);
            case 3 -> grow(sides, table, 300);
            default -> {}
        }
    }

    private void repair(Sides sides, DriftedRow row) {
        sides.both("DELETE FROM " + row.table + " WHERE id::int = " + row.id);
        planted.remove(row);
        reported.remove(row);
    }

    private void addTable(Sides sides) {
        if (tables.size() < MAX_TABLES) {
            String name = "public.t" + tables.size();
            String id = List.of("int PRIMARY KEY", "text PRIMARY KEY", "int").get(tables.size() % 3);
            sides.both("CREATE TABLE " + name + " (id " + id + ", note text)");
            grow(sides, name, tables.size() < 3 ? 700 : 20);
            tables.add(name);
        }
    }

    private void grow(Sides sides, String table, int more) {
        int last = rows.merge(table, more, Integer::sum);
        String id = table.equals("public.t1") || table.equals("public.t4") ? "to_char(i, 'FM00000')" : "i";
        sides.both("INSERT INTO %s (id, note) SELECT %s, repeat('x', 200) FROM generate_series(%d, %d) i; ANALYZE %1$s"
                .formatted(table, id, last - more + 1, last));
    }
}

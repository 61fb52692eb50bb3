package io.pgcmp;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.model.Difference;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Method;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableResult;
import io.pgcmp.testdata.Sides;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every method, at any number of jobs and size of block, agrees with {@link Draw}'s oracle. For more: -Drounds=500. */
class PropertyTest {
    private static final int ROUNDS = Integer.getInteger("rounds", 30);
    private static Sides sides;

    @BeforeAll
    static void create() {
        sides = Sides.create();
    }

    @AfterAll
    static void drop() {
        sides.close();
    }

    static IntStream seeds() {
        return IntStream.range(0, ROUNDS);
    }

    static IntStream fewSeeds() {
        return IntStream.range(0, ROUNDS / 10);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void smallTables(int seed) {
        Random random = random(seed);
        int rows = random.nextInt(1 << random.nextInt(10));
        check(random, new Draw(random, rows, 0, random.nextInt(1 << random.nextInt(8)), false), 1);
    }

    /** Over 32 MB, so that workers share the table and the digest narrows down twice: with places, and without. */
    @ParameterizedTest
    @MethodSource("fewSeeds")
    void largeTables(int seed) {
        Random random = random(seed);
        check(random, new Draw(random, 24_000, 1500, 5 + random.nextInt(200), seed % 3 == 0), 500);
    }

    @Test
    void autoTurnsToBlocksWhereMuchDiffers() {
        Random random = random(0);
        assertThat(check(random, new Draw(random, 20_000, 100, 15_000, true), 500))
                .isEqualTo(Method.BLOCKS);
    }

    /** Neighbouring seeds would start with much the same numbers. */
    private static Random random(int seed) {
        return new Random(seed * 0x9E3779B97F4A7C15L);
    }

    /** Returns the method that auto ended with. */
    private static Method check(Random random, Draw draw, int leastRows) {
        RandomNames.reset(sides.side2());
        draw.load(sides.side1(), 1);
        draw.load(sides.side2(), 2);
        List<String> selection = new ArrayList<>(draw.arguments());
        selection.addAll(RandomNames.rename(random, sides.side2()));
        boolean ignoresExtra = random.nextInt(5) == 0;
        selection.addAll(ignoresExtra ? List.of("--ignore-extra") : List.of());
        List<String> expected = draw.expected().stream()
                .filter(each -> !ignoresExtra || !each.startsWith("extra"))
                .toList();
        List<Difference> first = null;
        Method used = null;
        // At this pace a large table is read in two ranges of pages.
        for (String options : List.of("digest", "digest --max-rate 80MB/s", "blocks", "auto")) {
            String arguments = "--table t --method %s --jobs %d --rows %d --mem %dkB"
                    .formatted(
                            options,
                            1 + random.nextInt(4),
                            leastRows * (1 + random.nextInt(1 << random.nextInt(9))),
                            leastRows << random.nextInt(11));
            Request request = Comparing.request(
                    sides,
                    Stream.concat(Stream.of(arguments.split(" ")), selection.stream())
                            .toArray(String[]::new));
            try (Result result = Pgcmp.compare(request, Listener.NONE)) {
                TableResult table = result.tables().get(0);
                String label = draw + ": " + arguments + selection;
                assertThat(table.error()).as(label).isNull();
                List<Difference> found = new ArrayList<>();
                table.differences().forEach(found::add);
                List<String> keys = found.stream()
                        .map(each -> each.key().subList(0, draw.keyColumns()).toString())
                        .toList();
                assertThat(keys)
                        .as(label)
                        .isEqualTo(expected.stream()
                                .map(each -> each.substring(each.indexOf('[')))
                                .toList());
                assertThat(IntStream.range(0, found.size())
                                .mapToObj(i -> found.get(i).kind() + " " + keys.get(i))
                                .sorted()
                                .toList())
                        .as(label)
                        .isEqualTo(expected.stream().sorted().toList());
                assertThat(List.of(table.counts().rows1(), table.counts().rows2()))
                        .as(label)
                        .containsExactly(draw.selected(1), draw.selected(2));
                first = first == null ? found : first;
                assertThat(found).as(label).isEqualTo(first);
                used = table.method();
            }
        }
        return used;
    }
}

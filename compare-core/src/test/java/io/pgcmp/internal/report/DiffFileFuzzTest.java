package io.pgcmp.internal.report;

import static io.pgcmp.internal.report.Examples.changed;
import static io.pgcmp.internal.report.Examples.extra;
import static io.pgcmp.internal.report.Examples.jsonl;
import static io.pgcmp.internal.report.Examples.orders;
import static io.pgcmp.internal.report.Examples.plain;
import static io.pgcmp.internal.report.Examples.result;
import static io.pgcmp.internal.report.Examples.table;
import static io.pgcmp.internal.report.Examples.varied;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code -Dpgcmp.rounds=200000 -Dpgcmp.seed=7} makes it a soak test. */
class DiffFileFuzzTest {
    private static final int ROUNDS = Integer.getInteger("pgcmp.rounds", 2000);
    private static final Pattern VALUE = Pattern.compile("\"[^\"]*\"|[0-9.]+|true|false|null|\\[]|\\{}");
    private static final List<String> STRANGE = List.of(
            "null", "true", "-1", "1e999999999", "1e-999999999", "\"\"", "[]", "[null]", "{}", "[".repeat(5000));
    private static final List<String> PIECES = List.of(
            "", "a", " ", "\"", "\\", "\n", "\r", "\u0001", "\u009b", "\u2028", "é", "😀", "{", "null", "\uFEFF");

    @TempDir
    Path directory;

    private final Random random = new Random(Long.getLong("pgcmp.seed", 1));

    @Test
    void anyResultComesBackAsItWasWritten() throws IOException {
        for (int round = 0; round < ROUNDS / 20; round++) {
            Result written = result(randomTable("a" + randomText()), randomTable("b" + randomText()));
            try (Result read = Examples.read(file(jsonl(written, false).getBytes(UTF_8)))) {
                assertThat(plain(read)).as("round %d", round).isEqualTo(plain(written));
            }
        }
    }

    @Test
    void aFileCutAnywhereIsRefused() throws IOException {
        byte[] whole = jsonl(result(orders(changed(1), extra(2))), false).getBytes(UTF_8);
        for (int length = 0; length < whole.length - 1; length++) {
            Path file = file(Arrays.copyOf(whole, length));
            assertThatThrownBy(() -> Examples.read(file)).isInstanceOf(PgcmpException.class);
        }
    }

    @Test
    void aDamagedFileIsRefusedOrReadsAsTheOriginal() throws IOException {
        // A character for each byte, so that damage can also break the encoding.
        String whole = new String(jsonl(varied(), false).getBytes(UTF_8), ISO_8859_1);
        int refused = 0;
        for (int round = 0; round < ROUNDS; round++) {
            String damaged = damage(whole);
            Path file = file(damaged.getBytes(ISO_8859_1));
            try (Result read = Examples.read(file)) {
                assertThat(plain(read)).as(damaged).isEqualTo(plain(varied()));
            } catch (PgcmpException e) {
                assertThat(e.describe()).contains(file.toString()).doesNotContain("19.90", "Exception");
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(ROUNDS * 3 / 4);
    }

    private String damage(String whole) {
        int at = random.nextInt(whole.length());
        int end = Math.min(whole.length(), at + 1 + random.nextInt(40));
        List<String> lines = new ArrayList<>(whole.lines().toList());
        List<MatchResult> values = VALUE.matcher(whole).results().toList();
        MatchResult value = pick(values);
        return switch (random.nextInt(7)) {
            case 0 -> whole.substring(0, at) + (char) random.nextInt(256) + whole.substring(at + 1);
            case 1 -> whole.substring(0, at) + whole.substring(end);
            case 2 -> whole.substring(0, end) + whole.substring(at);
            case 3 -> whole.substring(0, value.start()) + pick(STRANGE) + whole.substring(value.end());
            case 4 -> whole.substring(0, value.start()) + pick(values).group() + whole.substring(value.end());
            case 5 -> {
                Collections.swap(lines, random.nextInt(lines.size()), random.nextInt(lines.size()));
                yield String.join("\n", lines);
            }
            default -> {
                lines.set(random.nextInt(lines.size()), random.nextBoolean() ? "" : pick(lines));
                yield String.join("\n", lines);
            }
        };
    }

    private TableResult randomTable(String name) {
        Layout layout = new Layout(names("k"), List.of(), false, names("c"), null);
        int width = layout.columns().size();
        List<Difference> differences = new ArrayList<>();
        for (int left = random.nextInt(6); left > 0; left--) {
            int kind = random.nextInt(layout.keyless() ? 2 : 3);
            differences.add(new Difference(
                    values(layout.keyless() ? width : layout.key().size()),
                    kind == 0 ? null : values(width),
                    kind == 1 ? null : values(width),
                    kind == 2 ? layout.columns() : List.of(),
                    left > 1));
        }
        return table(name, layout, differences);
    }

    private List<String> names(String prefix) {
        return IntStream.range(0, random.nextInt(3))
                .mapToObj(i -> prefix + i + randomText())
                .toList();
    }

    private List<String> values(int count) {
        // Some are long enough to cross the JSON writer's buffers.
        return IntStream.range(0, count)
                .mapToObj(i -> random.nextInt(5) == 0 ? null : randomText().repeat(random.nextInt(20) == 0 ? 3000 : 1))
                .toList();
    }

    private String randomText() {
        return pick(PIECES) + pick(PIECES) + pick(PIECES);
    }

    private <T> T pick(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    private Path file(byte[] content) throws IOException {
        Path file = directory.resolve("diff.jsonl");
        Files.deleteIfExists(file);
        return Files.write(file, content);
    }
}

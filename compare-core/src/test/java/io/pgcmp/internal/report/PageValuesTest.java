package io.pgcmp.internal.report;

import static io.pgcmp.internal.report.Browser.CHROMIUM;
import static io.pgcmp.internal.report.Examples.result;
import static io.pgcmp.internal.report.Examples.row;
import static io.pgcmp.internal.report.Examples.table;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.report.Browser.Seen;
import io.pgcmp.internal.report.html.ValueExcerpt;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Pair;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How the page shows what differs between two values. */
class PageValuesTest {
    private static final String PROSE =
            IntStream.range(0, 600).mapToObj(i -> "word" + i).collect(joining(" "));

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource
    void marksJustWhatDiffersAtEachPlace(Browser browser) {
        Seen seen = show(browser, PROSE, PROSE.replace("word20 ", "wrd20 ").replace("word500 ", "ward500 "));

        assertThat(seen.text("marks1")).isEqualTo("o|o");
        assertThat(seen.text("marks2")).isEqualTo("|a");
        assertThat(seen.text("value2"))
                .contains("wrd20 word21", "word499 ward500", " more")
                .hasSizeLessThan(250);
    }

    @Test
    void findsItsPlaceAgainAfterALargeCut() {
        String cut = PROSE.substring(PROSE.indexOf("word100"), PROSE.indexOf("word160"));

        Seen seen = show(CHROMIUM, PROSE, PROSE.replace(cut, "").replace("word500", "ward500"));

        assertThat(seen.text("marks2")).isEqualTo("|a");
    }

    @Test
    void aSignStandsForTheDifferencesThatAreNotShown() {
        Seen seen = show(CHROMIUM, PROSE, PROSE.replace("0 word", "0 Word"));

        assertThat(seen.texts("marks2")).hasSize(8).containsOnly("W");
        assertThat(seen.text("value2")).contains("more, with further differences");
    }

    @ParameterizedTest
    @EnumSource
    void tellsLookAlikesApart(Browser browser) {
        Seen underscore = show(browser, "in_progress", "in progress");
        Seen cyrillic = show(browser, "paid", "p\u0430id");

        assertThat(underscore.text("marks1")).isEqualTo("_");
        assertThat(underscore.text("spaces")).isEqualTo("1");
        assertThat(underscore.texts("underlines")).containsOnly("none", "0px");
        assertThat(cyrillic.text("marks1")).isEqualTo("a");
        assertThat(cyrillic.text("marks2")).isEqualTo("\u0430U+0430");
    }

    @Test
    void spellsOutOnlyWhatCouldBeMistaken() {
        assertThat(show(CHROMIUM, "cop", "\u0441\u043e\u0440").text("marks2")).contains("U+0441", "U+043E", "U+0440");
        assertThat(show(CHROMIUM, "caf\u00e9", "cafe\u0301").text("marks2")).contains("U+0301");
        assertThat(show(CHROMIUM, "Иван", "Пётр").text("marks2")).isEqualTo("Пётр");
        assertThat(show(CHROMIUM, "shipped", "paid").text("marks2")).isEqualTo("paid");
    }

    @ParameterizedTest
    @EnumSource
    void comparesJsonByPath(Browser browser) {
        String document = "{\"text\": \"%s\", \"items\": [%s{\"n\": 2}, {\"n\": 3}], \"a b\": {\"price\": %s}%s}";

        Seen seen = show(
                browser,
                document.formatted(PROSE, "{\"n\": 1}, ", "1.0", ""),
                document.formatted(PROSE, "", "1.00", ", \"note\": null"));

        assertThat(seen.text("lines1")).isEqualTo("$.items[0] {\"n\": 1}|$.\"a b\".price 1.0|$.note absent");
        assertThat(seen.text("lines2")).isEqualTo("$.items[0] absent|$.\"a b\".price 1.00|$.note null");
    }

    @Test
    void jsonThatDiffersInItsSpellingOrIsNoneIsComparedAsText() {
        assertThat(show(CHROMIUM, "{\"a\": 1, \"b\": 2}", "{\"a\": 1, \"b\":2}").text("marks1"))
                .isEqualTo(" ");
        assertThat(show(CHROMIUM, "{\"a\": 1, \"a\": 2}", "{\"a\": 3, \"a\": 4}")
                        .text("marks1"))
                .contains("1", "2");
        assertThat(show(CHROMIUM, "{10,20,30}", "{10,21,30}").text("marks2")).isEqualTo("1");
        assertThat(show(CHROMIUM, "[".repeat(5000) + 1, "[".repeat(5000) + 2).text("marks2"))
                .isEqualTo("2");
    }

    @Test
    void countsThePathsThatAreNotShown() {
        String numbers = IntStream.range(0, 500).mapToObj(i -> "" + i).collect(joining(",", "[", "]"));

        assertThat(show(CHROMIUM, numbers, numbers.replace(",", ",-")).text("value1"))
                .endsWith("… and at 487 more paths");
    }

    @Test
    void hugeValuesAreAlignedAtEachDifference() {
        String stretch = "0123456789abcdef".repeat(500_000);

        Seen seen = show(CHROMIUM, stretch + "X" + stretch + "Y" + stretch, stretch + stretch + "Z" + stretch);

        assertThat(seen.text("marks1")).isEqualTo("X|Y");
        assertThat(seen.text("marks2")).isEqualTo("|Z");
    }

    /** The pieces of each side must fit its text, and what is not marked must be the same on both. */
    @Test
    void whatIsNotMarkedIsEqual() {
        Random random = new Random(19);
        List<String> units = List.of("a", "b", " ", "é", "è", "€", "😀", "😁", "the same words ");
        for (int round = 0; round < 500; round++) {
            StringBuilder one = new StringBuilder("1");
            StringBuilder two = new StringBuilder("2");
            int rarity = 1 + random.nextInt(200);
            for (int i = random.nextInt(600); i > 0; i--) {
                String unit = units.get(random.nextInt(units.size()));
                one.append(random.nextInt(rarity) == 0 ? "" : unit);
                two.append(random.nextInt(rarity) == 0 ? units.get(random.nextInt(units.size())) : unit);
            }
            Pair<ValueExcerpt> both = ValueExcerpt.contrast(TextTuple.of(List.of(one)), TextTuple.of(List.of(two)));

            assertThat(unmarked(both.side1(), one)).isEqualTo(unmarked(both.side2(), two));
        }
    }

    private static String unmarked(ValueExcerpt excerpt, StringBuilder text) {
        StringBuilder unmarked = new StringBuilder();
        int at = 0;
        for (ValueExcerpt.Piece piece : excerpt.pieces()) {
            int from = at;
            if (piece instanceof ValueExcerpt.MoreChanged more) {
                at = text.offsetByCodePoints(at, more.moreChanged());
            } else if (piece instanceof ValueExcerpt.Omitted omitted) {
                at = text.offsetByCodePoints(at, omitted.omitted());
            } else {
                String shown = piece instanceof ValueExcerpt.Plain plain
                        ? plain.text()
                        : ((ValueExcerpt.Changed) piece).changed();
                at += shown.length();
                assertThat(text.substring(from, at)).isEqualTo(shown);
            }
            if (piece instanceof ValueExcerpt.Plain || piece instanceof ValueExcerpt.Omitted) {
                unmarked.append(text, from, at);
            }
        }
        assertThat(at).isEqualTo(text.length());
        return unmarked.toString();
    }

    private Seen show(Browser browser, String one, String two) {
        Layout layout = new Layout(List.of("id"), List.of("id"), true, List.of("body"), null);
        Difference difference = new Difference(row("1"), row(one), row(two), layout.columns(), true);
        return browser.run(Pages.of(directory, result(table("t", layout, List.of(difference)))), """
                for (const side of [1, 2]) {
                  seen["marks" + side] = texts(`.side${side} :is(mark, .gap)`);
                  seen["value" + side] = texts(`.side${side} .value`);
                  seen["lines" + side] = texts(`.side${side} .line`);
                }
                seen.spaces = all("mark .space").length;
                seen.underlines = all("mark, .value").map((each) => window.getComputedStyle(each))
                    .flatMap((style) => [style.boxShadow, style.textDecorationLine, style.borderBottomWidth]);""");
    }
}

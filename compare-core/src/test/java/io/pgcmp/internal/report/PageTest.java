package io.pgcmp.internal.report;

import static io.pgcmp.internal.report.Browser.CHROMIUM;
import static io.pgcmp.internal.report.Examples.ORDERS;
import static io.pgcmp.internal.report.Examples.changed;
import static io.pgcmp.internal.report.Examples.missing;
import static io.pgcmp.internal.report.Examples.result;
import static io.pgcmp.internal.report.Examples.row;
import static io.pgcmp.internal.report.Examples.table;
import static io.pgcmp.internal.report.Examples.varied;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.report.Browser.Screen;
import io.pgcmp.internal.report.Browser.Seen;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The page of a comparison: its verdict, its tables and the sample of their rows. */
class PageTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource
    void showsAndFiltersDifferences(Browser browser) {
        Seen seen = browser.run(Pages.of(directory, varied()), """
                seen.verdict = texts("h1, .sentence");
                seen.states = texts("summary .dot");
                await openAll();
                seen.marked = texts("mark");
                seen.columns = texts(".rank > :not(.track)");
                seen.notes = texts("#servers .remark span.line");
                enter("search", " PAID");
                seen.byValue = texts("summary > code, .key code");
                enter("search", "");
                enter("kind", "unsettled");
                seen.byKind = texts("summary > code, .key > *");
                enter("kind", "");
                enter("status", "match");
                seen.byStatus = texts("summary > code, .key code");
                enter("search", "orders");
                seen.byBoth = texts(".list");""");

        assertThat(seen.text("verdict")).contains("error|1 of 5 tables could not", "5 differing rows in 2 of 5");
        assertThat(seen.text("states")).isEqualTo("error|different|different|different|match");
        assertThat(seen.text("marked")).isEqualTo("paid|new");
        assertThat(seen.text("columns")).isEqualTo("status|1");
        assertThat(seen.text("notes")).isEqualTo("the servers' versions differ");
        assertThat(seen.text("byValue")).isEqualTo("public.orders|42");
        assertThat(seen.text("byKind")).isEqualTo("public.orders|44|unsettled, missing");
        assertThat(seen.text("byStatus")).isEqualTo("public.same");
        assertThat(seen.text("byBoth")).isEqualTo("Nothing passes the filter.");
    }

    @ParameterizedTest
    @EnumSource
    void theFirstScreenListsEveryBadTableAndEachCanBePicked(Browser browser) {
        List<String> bad = List.of("public.items", "public.orders", "public.orders_archive", "public.users");
        List<Difference> rows = LongStream.range(0, 40)
                .mapToObj(id -> id % 9 == 0 ? missing(id) : changed(id))
                .toList();
        Stream<TableResult> tables = Stream.concat(
                IntStream.range(0, 56).mapToObj(i -> table("public.fine_" + i, ORDERS, List.of())),
                bad.stream().map(name -> table(name, ORDERS, rows)));
        Path page = Pages.of(directory, result(tables.toArray(TableResult[]::new)));

        for (Screen screen : List.of(Screen.LAPTOP, Screen.PHONE)) {
            Seen seen = browser.run(page, "", screen, """
                    seen.first = onScreen("summary:has(.different) > code");
                    enter("search", "public.order");
                    seen.part = texts("summary > code");
                    enter("search", "public.orders");
                    seen.whole = texts("details[open] summary > code, details:not([open])");
                    seen.overflows = document.documentElement.scrollWidth > document.documentElement.clientWidth;""");

            assertThat(seen.texts("first")).isEqualTo(bad);
            assertThat(seen.text("part")).isEqualTo("public.orders|public.orders_archive");
            assertThat(seen.text("whole")).isEqualTo("public.orders");
            assertThat(seen.text("overflows")).isEqualTo("false");
        }
    }

    @ParameterizedTest
    @EnumSource
    void namesAndValuesStayTextAndNothingIsFetched(Browser browser) {
        String markup = "</script><img src=/stray onerror=\"document.title='run'\"><!--<script>@@page.js@@&lt;";
        Layout layout = new Layout(List.of(markup + "k"), List.of(), false, List.of(markup, "b", "c", "d"), null);
        Difference difference = new Difference(
                row(markup),
                row(markup, null, "NULL", "a "),
                row("", "", "\u202e\n", "a\u00a0"),
                layout.columns(),
                true);
        Result result =
                result(table(markup, layout, List.of(difference)), TableResult.failed("t", new PgcmpException(markup)));

        Seen seen = browser.run(Pages.of(directory, result), """
                await openAll();
                seen.texts = texts("summary > code, .remark.error .line, .key code, .side1 .cell:first-child > *");
                seen.signs = texts(".null, .empty, mark .space, mark .sign");
                seen.strays = [document.title, document.images.length, window.performance.getEntriesByType("resource").length];""");

        assertThat(seen.texts("texts")).containsExactly("t", markup, markup, markup, markup, markup);
        assertThat(seen.text("signs")).endsWith("NULL| |empty|empty|U+202E|\\n|U+00A0");
        assertThat(seen.text("strays")).isEqualTo("pgcmp: error|0|0");
    }

    @Test
    void theSampleTakesNoPassOfItsOwnAndShowsEveryColumnAndKind() throws IOException {
        List<String> columns = List.of("status", "a", "b", "c", "d", "e", "f", "attributes");
        Layout layout = new Layout(List.of("id"), List.of("id"), true, columns, null);
        AtomicInteger passes = new AtomicInteger();
        TableResult many = table("public.orders", layout, () -> {
            passes.incrementAndGet();
            return IntStream.range(0, 100_000)
                    .mapToObj(id -> id == 54_321
                            ? new Difference(row("" + id), null, Collections.nCopies(8, "x"), List.of(), true)
                            : changedIn(columns, id, id % 1700 == 7 ? 7 : id > 99_992 && id < 99_999 ? id - 99_992 : 0))
                    .iterator();
        });
        passes.set(0);
        Path page = Pages.of(directory, result(many));
        assertThat(passes)
                .as("one for the diff file, and one to sum the causes")
                .hasValueLessThanOrEqualTo(2);
        assertThat(Files.size(page)).isLessThan(250_000);

        Seen seen = CHROMIUM.run(page, """
                seen.named = texts(".rank > :not(.track)");
                seen.atFirst = [...new Set(texts(".differs .name"))].sort();
                seen.basis = texts(".basis");
                click(".rows .more");
                seen.shown = texts(".key code");
                click(".rank", "attributes");
                seen.ofColumn = texts(".key code");
                enter("kind", "extra");
                seen.rare = texts(".key code");""");

        assertThat(seen.text("named")).isEqualTo("status|99,934|attributes|59|a|1|b|1|c|1|d|1|e|1|f|1");
        assertThat(seen.texts("atFirst")).containsExactlyInAnyOrderElementsOf(columns);
        assertThat(seen.text("basis")).containsPattern("A sample of \\d{3} of the 100,000 rows");
        assertThat(seen.texts("shown")).hasSize(50).contains("400", "800");
        assertThat(seen.texts("ofColumn")).hasSize(20).startsWith("7", "1707");
        assertThat(seen.text("rare")).isEqualTo("54321");
    }

    @Test
    void examplesOfAThousandColumnsKeepThePageSmall() throws IOException {
        List<String> columns = IntStream.range(0, 1000).mapToObj(i -> "c" + i).toList();
        List<Difference> rows = IntStream.range(0, 1000)
                .mapToObj(id -> changedIn(columns, id, id))
                .toList();
        Path page = Pages.of(
                directory, result(table("t", new Layout(List.of("id"), List.of("id"), true, columns, null), rows)));

        Seen seen = CHROMIUM.run(page, "click('.rank', 'c998'); seen.row = texts('.key code, .differs .value');");

        assertThat(seen.text("row")).isEqualTo("998|x|y");
        assertThat(Files.size(page)).isLessThan(3_000_000);
    }

    private static Difference changedIn(List<String> columns, int id, int column) {
        List<String> other = IntStream.range(0, columns.size())
                .mapToObj(i -> i == column ? "y" : "x")
                .toList();
        return new Difference(
                row("" + id), Collections.nCopies(columns.size(), "x"), other, List.of(columns.get(column)), true);
    }

    @Test
    void keysOnlyKeepsValuesOffThePage() {
        Path page = Pages.of(directory, Request.EMPTY.with(Options.KEYS_ONLY), reports -> reports.write(varied()));

        Seen seen = CHROMIUM.run(page, "await openAll(); seen.first = texts('.head + div .row:first-child > *');");

        assertThat(page).content(UTF_8).doesNotContain("paid", "19.90", "\"1.5", "é");
        assertThat(seen.texts("first")).startsWith("42changed", "status", "status");
    }

    @Test
    void aFailedRunShowsItsError() {
        PgcmpException error = new PgcmpException("no <b>route</b>").hint("Ask.");
        Path page = Pages.of(directory, Request.EMPTY, reports -> reports.fail(error));

        assertThat(CHROMIUM.run(page, "seen.said = texts('h1, .sentence .line');")
                        .texts("said"))
                .containsExactly("error", "no <b>route</b>", "hint: Ask.");
    }

    @Test
    void aMatchExplainsRowCountsThatDiffer() {
        Path page = Pages.of(directory, result(Examples.orders()));

        assertThat(CHROMIUM.run(page, "seen.said = texts('.sentence, .counts');")
                        .text("said"))
                .contains("1,000 rows in 1 table", "rows were in flight during the scan");
    }
}

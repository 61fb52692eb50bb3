package io.pgcmp.internal.report;

import static io.pgcmp.internal.report.Browser.CHROMIUM;
import static io.pgcmp.internal.report.Examples.result;
import static io.pgcmp.internal.report.Examples.row;
import static io.pgcmp.internal.report.Examples.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Pgcmp;
import io.pgcmp.internal.report.Browser.Seen;
import io.pgcmp.model.Difference;
import io.pgcmp.model.KeyBounds;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableResult;
import io.pgcmp.testdata.Sides;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The chart of where a table's differing keys lie. */
class PageKeysTest {
    private static final String CHARTS = """
            await openAll();
            for (const table of all("details")) {
              const [name, within] = [table.querySelector("code").textContent, (selector) => [...table.querySelectorAll(selector)]];
              seen[name] = within(".bars span").flatMap((bar, i) => bar.title === "none" ? [] : `${i}: ${bar.title}`);
              seen[name + " text"] = within(".keys :is(h3, .axis > span, figcaption)").map((each) => each.textContent);
            }""";

    @TempDir
    Path directory;

    @Test
    void drawsTheDifferencesWithinTheTablesRange() {
        Path page = directory.resolve("report.html");
        try (Sides sides = Sides.create()) {
            sides.both("""
                    CREATE TABLE adjacent (id int PRIMARY KEY);
                    INSERT INTO adjacent SELECT generate_series(1, 16000);
                    CREATE TABLE spread (id int PRIMARY KEY);
                    INSERT INTO spread TABLE adjacent;
                    CREATE TABLE same (id int PRIMARY KEY);
                    INSERT INTO same VALUES (1), (2);
                    CREATE TABLE tenants (tenant text, id int, PRIMARY KEY (tenant, id)) PARTITION BY HASH (id);
                    CREATE TABLE tenants_all PARTITION OF tenants FOR VALUES WITH (MODULUS 1, REMAINDER 0);
                    INSERT INTO tenants SELECT 'o''b', generate_series(1, 400) UNION VALUES ('a', -9000), ('z', 9000);
                    CREATE TABLE uuids (id uuid PRIMARY KEY);
                    INSERT INTO uuids SELECT md5(i::text)::uuid FROM generate_series(1, 500) i""");
            sides.side2().execute("""
                    DELETE FROM adjacent WHERE id BETWEEN 8011 AND 8330;
                    DELETE FROM spread WHERE id % 50 = 0;
                    DELETE FROM tenants WHERE id IN (105, 106);
                    DELETE FROM uuids WHERE id::text LIKE 'f%'""");
            Request request = Request.of(sides.side1().dsn(), sides.side2().dsn())
                    .with(Options.ALL)
                    .with(Options.OUT, directory + "/diff")
                    .with(Options.HTML, page.toString());
            try (Result result = Pgcmp.compareAndReport(request, Listener.NONE, OutputStream.nullOutputStream())) {
                assertThat(result.tables())
                        .filteredOn(table -> table.keyBounds().isEmpty())
                        .map(TableResult::table)
                        .containsExactly("public.same");
            }
        }

        for (Browser browser : Browser.values()) {
            Seen seen = browser.run(page, CHARTS);

            assertThat(seen.text("public.adjacent")).isEqualTo("20: 8011 to 8330: 320");
            assertThat(seen.text("public.adjacent text"))
                    .contains("|1|16000|All 320 differing rows, from 8011 to 8330");
            assertThat(seen.texts("public.spread")).hasSize(40);
            assertThat(seen.text("public.tenants")).isEqualTo("10: 105 to 106: 2");
            assertThat(seen.text("public.tenants text")).contains("by id|1|400|", "table where tenant = o'b.");
            assertThat(seen.texts("public.uuids")).isNotEmpty().allMatch(bar -> bar.matches("3[7-9]: f.*"));
        }
    }

    @Test
    void noKeyIsLeftOutHoweverManyDiffer() {
        Stream<String> keys = LongStream.concat(
                        LongStream.range(0, 20_000), LongStream.of(500_000, 999_997, 999_998, 999_999))
                .mapToObj(Long::toString);
        TableResult table =
                keyed("t", true, keys.toArray(String[]::new)).withKeyBounds(List.of(new KeyBounds("0", "999999")));

        assertThat(CHROMIUM.run(Pages.of(directory, result(table)), CHARTS).texts("t"))
                .containsExactly("0: 0 to 19999: 20,000", "20: 500000: 1", "39: 999997 to 999999: 3");
    }

    @Test
    void placesKeysOfEachTypeAndSaysWhenTheTablesRangeIsNotKnown() {
        Result result = result(
                keyed("big", true, "9007199254740993", "9007199254740992", "9007199254740992"),
                keyed("floats", true, "-1e+20", "NaN", null, "0.5", "1e+20"),
                keyed("dates", false, "2025-01-01 00:00:00+00", "2025-01-01 00:00:01.5+00", "2025-03-01 00:00:00+00"),
                keyed("names", false, "sku-b1", "sku-a1", "sku-a2"));

        Seen seen = CHROMIUM.run(Pages.of(directory, result), CHARTS);

        assertThat(seen.text("big")).isEqualTo("0: 9007199254740992: 2|39: 9007199254740993: 1");
        assertThat(seen.text("floats")).isEqualTo("0: -1e+20: 1|20: 0.5: 1|39: 1e+20: 1");
        assertThat(seen.text("floats text")).contains("3 of the differing rows", "only these, not the table");
        assertThat(seen.text("dates"))
                .isEqualTo("0: 2025-01-01 00:00:00+00 to 2025-01-01 00:00:01.5+00: 2|39: 2025-03-01 00:00:00+00: 1");
        assertThat(seen.text("names")).isEqualTo("0: sku-a1: 1|10: sku-a2: 1|39: sku-b1: 1");
    }

    private static TableResult keyed(String name, boolean numeric, String... keys) {
        Layout layout = new Layout(List.of("k"), numeric ? List.of("k") : List.of(), numeric, List.of(), null);
        List<Difference> differences = Stream.of(keys)
                .map(key -> new Difference(row(key), row(), null, List.of(), true))
                .toList();
        return table(name, layout, differences);
    }
}

package io.pgcmp.internal.report;

import static io.pgcmp.internal.report.Examples.ORDERS;
import static io.pgcmp.internal.report.Examples.RUN;
import static io.pgcmp.internal.report.Examples.changed;
import static io.pgcmp.internal.report.Examples.extra;
import static io.pgcmp.internal.report.Examples.result;
import static io.pgcmp.internal.report.Examples.row;
import static io.pgcmp.internal.report.Examples.table;
import static io.pgcmp.internal.report.Examples.varied;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.report.html.AuditIndexPage;
import io.pgcmp.internal.report.html.AuditTrend;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PageTest {
    /** What the scripts of these tests may call. */
    private static final String HELPERS = """
            const texts = (selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent);
            const enter = (id, value) => Object.assign(document.getElementById(id), {value})
                .dispatchEvent(new Event("input", {bubbles: true}));
            """;

    @TempDir
    Path directory;

    @Test
    void showsAndFiltersDifferences() throws IOException, InterruptedException {
        AuditTrend history = new AuditTrend(
                List.of(new AuditTrend.EarlierRun(RUN.started().minusSeconds(86_400), Status.MATCH, Counts.ZERO)),
                new Outcome.Change(5, 0, 2, 0, 0));
        JsonNode seen = browse(page(Request.EMPTY, reports -> reports.write(varied(), history)), """
                seen.verdict = texts("h1, .sentence");
                seen.states = texts("summary .dot");
                seen.marked = texts("mark");
                seen.columns = texts(".ranks > :not(.track)");
                seen.range = texts(".keys .axis > span");
                seen.trend = [...document.querySelectorAll(".trend .bars span")].map((bar) => bar.title);
                seen.change = texts(".change .tile");
                seen.notes = texts(".servers .remark span.line");
                enter("search", " PAID");
                seen.byValue = texts("summary code, .key code");
                enter("search", "");
                enter("kind", "unsettled");
                seen.byKind = texts("summary code, .key code");
                enter("kind", "");
                enter("status", "match");
                seen.byStatus = texts("summary code, .key code");
                enter("search", "orders");
                seen.byBoth = texts(".list");""");
        assertThat(texts(seen, "verdict").get(0)).isEqualTo("error");
        assertThat(texts(seen, "verdict").get(1)).contains("1 of 5 tables could not", "5 differing rows in 2 of 5");
        assertThat(texts(seen, "states")).containsExactly("error", "different", "different", "different", "match");
        assertThat(texts(seen, "marked")).containsExactly("paid", "new");
        assertThat(texts(seen, "columns")).containsExactly("status", "1");
        assertThat(texts(seen, "range")).containsExactly("42", "45");
        assertThat(texts(seen, "trend"))
                .containsExactly(
                        "2025-03-13 02:00 UTC: match, 0 differing rows",
                        "2025-03-14 02:00 UTC: error, 5 differing rows");
        assertThat(texts(seen, "change")).containsExactly("5new", "0persisting", "2gone");
        assertThat(texts(seen, "notes")).containsExactly("the servers' versions differ");
        assertThat(texts(seen, "byValue")).containsExactly("public.orders", "42");
        assertThat(texts(seen, "byKind")).containsExactly("public.orders", "44");
        assertThat(texts(seen, "byStatus")).containsExactly("public.same");
        assertThat(texts(seen, "byBoth")).containsExactly("Nothing passes the filter.");
    }

    @Test
    void showsEachFindingOnceWithItsRemedy() throws IOException, InterruptedException {
        Finding column = Finding.blocker(Finding.ObjectKind.COLUMN, "public.t.a", "absent", "ALTER <b>");
        List<Finding> others = List.of(
                new Finding(Finding.ObjectKind.TABLE, "public.u", Finding.Severity.UNDECIDED, "unreadable", null),
                Finding.blocker(Finding.ObjectKind.SEQUENCE, "public.s1", "behind", "Move them."),
                Finding.blocker(Finding.ObjectKind.SEQUENCE, "public.s2", "behind", "Move them."));
        Result result =
                new Result(RUN, List.of(TableResult.of("public.t", List.of(column))), others, List.of(), () -> {});
        JsonNode seen =
                browse(page(Request.EMPTY, reports -> reports.write(result)), "seen.all = texts('.remark > *');");
        assertThat(String.join("|", texts(seen, "all")))
                .isEqualTo(
                        "Schema|public.t.a: absent|Remedy|ALTER <b>|Undecided|public.u: unreadable|Remedy|Move them.");
    }

    @Test
    void namesAndValuesStayTextAndNothingIsFetched() throws IOException, InterruptedException {
        AtomicInteger requests = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            requests.incrementAndGet();
            exchange.close();
        });
        server.start();
        try {
            String hostile = "</script><img src=http://127.0.0.1:"
                    + server.getAddress().getPort() + "/ onerror=\"document.title='run'\"><!--<script>@@page.js@@&lt;";
            Layout layout =
                    new Layout(List.of(hostile + "k"), List.of(), false, List.of(hostile, "b", "c", "d", "e"), null);
            Difference difference = new Difference(
                    row(hostile),
                    row(hostile, null, "NULL", "a ", "x".repeat(500) + "1"),
                    row("", "", "\u202e\n", "a\u00a0", "x".repeat(500) + "2"),
                    layout.columns(),
                    true);
            Result result = result(
                    table(hostile, layout, List.of(difference)), TableResult.failed("t", new PgcmpException(hostile)));
            JsonNode seen = browse(page(Request.EMPTY, reports -> reports.write(result)), """
                    seen.texts = texts("summary code, .error .line, .key code, .side1 .cell:first-child > *");
                    seen.signs = texts(".null, .empty, mark .space, mark .sign, mark b");
                    seen.strays = [document.title, document.images.length, performance.getEntriesByType("resource").length];""");
            assertThat(texts(seen, "texts")).containsExactly("t", hostile, hostile, hostile, hostile, hostile);
            assertThat(String.join("|", texts(seen, "signs")))
                    .endsWith("NULL| |… 460 more|1|empty|empty|U+202E|\\n|U+00A0|… 460 more|2");
            assertThat(texts(seen, "strays")).containsExactly("pgcmp: error", "0", "0");
            assertThat(requests).hasValue(0);
        } finally {
            server.stop(0);
        }
    }

    @Test
    void manyDifferencesGiveAStatedSampleFromOnePass() throws IOException, InterruptedException {
        AtomicInteger passes = new AtomicInteger();
        TableResult many = table("public.orders", ORDERS, () -> {
            passes.incrementAndGet();
            return LongStream.range(0, 200_000)
                    .mapToObj(id -> id == 123_457 ? extra(id) : changed(id))
                    .iterator();
        });
        passes.set(0);
        Path page = page(Request.EMPTY, reports -> reports.write(result(many)));
        assertThat(passes).hasValue(1);
        assertThat(Files.size(page)).isLessThan(100_000);
        JsonNode seen = browse(page, """
                seen.bases = texts("figcaption, .basis");
                seen.range = texts(".keys .axis > span");
                document.querySelector(".rows .more").click();
                seen.shown = texts(".key code");
                enter("kind", "extra");
                seen.rare = texts(".key code");""");
        assertThat(String.join(" ", texts(seen, "bases")))
                .contains(
                        "Counted over all 199,999 changed rows",
                        "From a sample of 2,000 of the 200,000 differing rows",
                        "A sample of 251 of the 200,000 rows");
        assertThat(texts(seen, "range")).containsExactly("0", "199900");
        assertThat(texts(seen, "shown")).hasSize(50).startsWith("0", "800", "1600");
        assertThat(texts(seen, "rare")).containsExactly("123457");
    }

    @Test
    void placesKeysOfEachType() throws IOException, InterruptedException {
        Result result = result(
                keyed("big", true, "9007199254740993", "9007199254740992", "9007199254740992"),
                keyed("dates", false, "2025-01-01 00:00:00+00", "2025-01-01 00:00:01.5+00", "2025-03-01 00:00:00+00"),
                keyed("names", false, "sku-b1", "sku-a1", "sku-a2"));
        JsonNode seen = browse(page(Request.EMPTY, reports -> reports.write(result)), """
                seen.bars = [...document.querySelectorAll(".bars span:not(.zero)")].map((bar) => bar.title);""");
        assertThat(texts(seen, "bars"))
                .containsExactly(
                        "9007199254740992 to 9007199254740992: 2",
                        "9007199254740993 to 9007199254740993: 1",
                        "2025-01-01 00:00:00+00 to 2025-01-01 00:00:01.5+00: 2",
                        "2025-03-01 00:00:00+00 to 2025-03-01 00:00:00+00: 1",
                        "sku-a1 to sku-a2: 2",
                        "sku-b1 to sku-b1: 1");
    }

    @Test
    void keysOnlyKeepsValuesOffThePage() throws IOException, InterruptedException {
        Path page = page(Request.EMPTY.with(Options.KEYS_ONLY), reports -> reports.write(varied()));
        assertThat(page).content(UTF_8).doesNotContain("paid", "19.90", "\"1.5", "é");
        assertThat(texts(browse(page, "seen.first = texts('.head + div .row:first-child > *');"), "first"))
                .startsWith("42changed", "status", "status");
    }

    @Test
    void aFailedRunShowsItsError() throws IOException, InterruptedException {
        Path page = page(Request.EMPTY, reports -> reports.fail(new PgcmpException("no <b>route</b>").hint("Ask.")));
        assertThat(texts(browse(page, "seen.said = texts('h1, .sentence .line');"), "said"))
                .containsExactly("error", "no <b>route</b>", "hint: Ask.");
    }

    private static TableResult keyed(String name, boolean numeric, String... keys) {
        Layout layout = new Layout(List.of("k"), numeric ? List.of("k") : List.of(), numeric, List.of(), null);
        return table(
                name,
                layout,
                Stream.of(keys)
                        .map(key -> new Difference(row(key), row(), null, List.of(), true))
                        .toList());
    }

    @Test
    void holdsTheRunsOfAFleetAndShowsTheWorstOrTheChosenOne() throws IOException, InterruptedException {
        Path own =
                page(Request.EMPTY, reports -> reports.write(Examples.result(Examples.orders(Examples.changed(42)))));
        Path fleet = directory.resolve("fleet.html");
        AuditIndexPage.write(
                fleet,
                OutputStream.nullOutputStream(),
                List.of(
                        new AuditIndexPage.ListedRun(
                                "shop/berlin", Status.DIFFERENT, new Counts(9, 9, 1, 0, 0, 0), own, ""),
                        new AuditIndexPage.ListedRun(
                                "shop/paris", Status.ERROR, Counts.ZERO, null, "</template><b>down")));
        String script = """
                seen.runs = texts(".runs a");
                seen.shown = texts("[aria-current=true] code, .eyebrow, h1, .sentence, .key code");""";

        JsonNode worst = browse(fleet, script);
        JsonNode chosen = browse(fleet, "#shop/berlin", script);

        assertThat(texts(worst, "runs")).containsExactly("errorshop/paris", "differentshop/berlin1 changed");
        assertThat(texts(worst, "shown"))
                .containsExactly("shop/paris", "pgcmp audit shop/paris", "error", "</template><b>down");
        assertThat(texts(chosen, "shown"))
                .startsWith("shop/berlin", "pgcmp audit shop/berlin", "different")
                .endsWith("42");
    }

    private Path page(Request options, Consumer<Reports> ending) {
        Path page = directory.resolve("report.html");
        Request request = options.with(Options.OUT, directory + "/diff").with(Options.HTML, page.toString());
        try (Reports reports = Reports.open(OutputSettings.of(request), OutputStream.nullOutputStream())) {
            ending.accept(reports);
        }
        return page;
    }

    /** Runs a script on the page in Chromium, and gives what it put into {@code seen}. */
    private JsonNode browse(Path page, String script) throws IOException, InterruptedException {
        return browse(page, "", script);
    }

    private JsonNode browse(Path page, String fragment, String script) throws IOException, InterruptedException {
        Path driven = Files.writeString(
                directory.resolve("driven.html"),
                Files.readString(page) + "<script type=module>const seen = {};" + HELPERS + script
                        + "document.body.textContent = '=>' + encodeURIComponent(JSON.stringify(seen));</script>");
        ProcessBuilder chromium = Programs.installed(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + directory.resolve("profile"),
                "--dump-dom",
                driven.toUri() + fragment);
        if (System.getProperty("user.name").equals("root")) {
            chromium.command().add("--no-sandbox");
        }
        String dom = Programs.output(chromium, directory);
        assertThat(dom).as("the script ran to its end").contains("<body>=&gt;");
        String seen = dom.substring(dom.indexOf("<body>=&gt;") + 11, dom.lastIndexOf("</body>"));
        return new ObjectMapper().readTree(URLDecoder.decode(seen, UTF_8));
    }

    private static List<String> texts(JsonNode seen, String name) {
        return seen.get(name).valueStream().map(JsonNode::asText).toList();
    }
}

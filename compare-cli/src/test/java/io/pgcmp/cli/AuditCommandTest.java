package io.pgcmp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.report.summary.SummaryFile;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Server;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditCommandTest {
    private static final String SHOP = "CREATE TABLE orders (id int PRIMARY KEY, status text);"
            + " INSERT INTO orders SELECT i, 'paid' FROM generate_series(1, 100) i";
    private static final String BILLING =
            "CREATE TABLE invoices (id int PRIMARY KEY, seen int); INSERT INTO invoices VALUES (1, 1)";

    @TempDir
    Path directory;

    private String said = "";

    @Test
    void auditsAFleetWithAServerDown() throws IOException {
        try (Server primary = Server.start();
                Server berlin = Server.start();
                Server paris = Server.start();
                Server oslo = Server.start()) {
            Stream.of(primary, berlin, paris, oslo).forEach(server -> create(server, "shop", SHOP));
            Stream.of(primary, berlin).forEach(server -> create(server, "billing", BILLING));
            berlin.database("billing").execute("UPDATE invoices SET seen = 2");
            paris.database("shop").execute("DELETE FROM orders WHERE id IN (1, 2)");
            Files.writeString(
                    directory.resolve("audit.yaml"), """
                    version: 1
                    history: history
                    servers:
                      primary: {dsn: %s, connections: 3}
                      berlin: {dsn: %s}
                      paris: {dsn: %s}
                      oslo: {dsn: %s}
                    defaults: {reference: primary, all: true, keep: 2 runs}
                    audits:
                      shop:
                        database: shop
                        replicas: [oslo, berlin, paris]
                      billing:
                        database: billing
                        replicas: berlin
                        overrides:
                          invoices: {exclude-columns: seen}
                    """.formatted(dsn(primary), dsn(berlin), dsn(paris), dsn(oslo)));

            assertThat(audit("--check")).isZero();
            assertThat(said).contains("shop/oslo: ready; 1 table", "ready: 4 of 4");
            assertThat(audit()).isEqualTo(1);
            String osloComplete = line("pgcmp_last_complete_run_timestamp_seconds{audit=\"shop\",replica=\"oslo\"}");

            oslo.stop();
            paris.database("shop").execute("INSERT INTO orders VALUES (1, 'paid'), (101, 'new')");
            assertThat(audit("--check")).isEqualTo(2);
            assertThat(audit()).isEqualTo(2);

            assertThat(said)
                    .contains(
                            "pgcmp: error: shop/oslo: could not connect to side 2",
                            "shop/berlin: match; 1 table, 100 rows",
                            "shop/paris: different; 1 missing, 1 extra; 1 new, 1 persisting, 1 gone;",
                            "billing/berlin: match",
                            "error: 1 of 4 comparisons");
            assertThat(Files.readAllLines(directory.resolve("pgcmp.prom")))
                    .contains(
                            "pgcmp_status{audit=\"shop\",replica=\"oslo\",status=\"error\"} 1",
                            "pgcmp_status{audit=\"shop\",replica=\"berlin\",status=\"match\"} 1",
                            "pgcmp_status{audit=\"shop\",replica=\"paris\",status=\"different\"} 1",
                            "pgcmp_status{audit=\"billing\",replica=\"berlin\",status=\"match\"} 1",
                            "pgcmp_table_differences{audit=\"shop\",replica=\"paris\",table=\"public.orders\",kind=\"extra\"} 1",
                            osloComplete);
            assertThat(statuses("shop/oslo")).containsExactly(Status.MATCH, Status.ERROR);
            assertThat(statuses("shop/paris")).containsExactly(Status.DIFFERENT, Status.DIFFERENT);
            Path run = runs("shop/paris").get(1);
            assertThat(run.resolve("summary.json"))
                    .content()
                    .contains("\"change\":{\"new\":1,\"persisting\":1,\"gone\":1,");
            assertThat(run.resolve("changes.jsonl"))
                    .content()
                    .contains("\"gone\",\"table\":\"public.orders\",\"kind\":\"missing\",\"key\":\"1\"");
            assertThat(directory.resolve("all.html"))
                    .content(UTF_8)
                    .contains("<title>pgcmp: error", "shop/paris", "billing/berlin");

            assertThat(audit("billing")).isZero();
            assertThat(said).doesNotContain("shop");
            assertThat(runs("billing/berlin")).hasSize(2);
            assertThat(line("pgcmp_status{audit=\"shop\",replica=\"oslo\",status=\"error\"}"))
                    .endsWith(" 1");
            assertThat(audit("biling")).isEqualTo(2);
            assertThat(said).contains("unknown audit \"biling\"", "The nearest is \"billing\"");
        }
    }

    private static void create(Server server, String database, String script) {
        server.database("postgres").execute("CREATE DATABASE " + database);
        server.database(database).execute(script);
    }

    private static String dsn(Server server) {
        return "host=127.0.0.1 user=postgres password=hunter2 port=" + server.port();
    }

    private int audit(String... more) {
        List<String> arguments = new ArrayList<>(List.of(
                "audit",
                "--config",
                directory + "/audit.yaml",
                "--metrics",
                directory + "/pgcmp.prom",
                "--html",
                directory + "/all.html"));
        arguments.addAll(List.of(more));
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        int exit = Main.run(arguments, Map.of(), new Console(output, output, false));
        said = output.toString(UTF_8);
        assertThat(said).doesNotContain("hunter2");
        return exit;
    }

    private String line(String series) throws IOException {
        return Files.readAllLines(directory.resolve("pgcmp.prom")).stream()
                .filter(line -> line.startsWith(series))
                .findFirst()
                .orElseThrow();
    }

    private List<Status> statuses(String name) throws IOException {
        return runs(name).stream()
                .map(run -> SummaryFile.readEarlierRun(run.resolve("summary.json"), null)
                        .orElseThrow()
                        .status())
                .toList();
    }

    private List<Path> runs(String name) throws IOException {
        try (Stream<Path> entries = Files.list(directory.resolve("history").resolve(name))) {
            return entries.filter(Files::isDirectory).sorted().toList();
        }
    }
}

package io.pgcmp.cli;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens the files under {@code released/}, which commit 806b85e wrote for the databases that {@code both.sql} and
 * {@code side2.sql} make. Users have such files, so they are never written anew or edited.
 */
class ReleasedFilesTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String ORDERS = "SELECT id, note, total FROM orders ORDER BY id";
    private static final String EVENTS = "SELECT what, amount FROM events ORDER BY amount";
    private static final String RELEASED_RUN = "history/shop/replica/2027-01-02T111335Z";
    /** Fields whose values depend on the time, the server or the number of shards. */
    private static final Set<String> VARYING = Set.of("started", "seconds", "dsn", "version", "method", "selection");

    @TempDir
    Path files;

    /** Undo asks whether the journal's transactions were aborted. On a shared server, some with those IDs may be. */
    @AutoClose
    private static final Server SIDE_2 = Server.start();

    private final Sides sides = new Sides(database(Server.shared(1), "released_1"), database(SIDE_2, "released_2"));

    @BeforeAll
    static void commitTheJournalsTransactions() {
        SIDE_2.database("postgres").execute("DO 'BEGIN WHILE txid_current() < 800 LOOP COMMIT; END LOOP; END'");
    }

    private static Database database(Server server, String name) {
        server.database("postgres").execute("CREATE DATABASE " + name + " TEMPLATE template0");
        return server.database(name);
    }

    @BeforeEach
    void copyFilesAndFill() throws IOException, URISyntaxException {
        Path released =
                Path.of(requireNonNull(getClass().getResource("/released")).toURI());
        try (Stream<Path> all = Files.walk(released)) {
            for (Path each : all.skip(1).toList()) {
                Files.copy(each, files.resolve(released.relativize(each)));
            }
        }
        sides.both(read("both.sql"));
        sides.side2().execute(read("side2.sql"));
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @Test
    void shardsAreMergedWholeAndTodaysFilesKeepTheirFields() throws IOException {
        run(1, "merge @shard-1.jsonl @shard-0.jsonl --format jsonl --out @merged.jsonl --summary @merged.json");
        run(1, "compare --all --sequences --format jsonl --out @today.jsonl --summary @today.json");

        for (String name : List.of("merged", "today")) {
            assertKeepsFields(JSON.readTree(read("summary.json")), JSON.readTree(read(name + ".json")));
            assertThat(rows(name + ".jsonl")).hasSize(5).isEqualTo(rows("diff.jsonl"));
        }
        run(1, "compare --all --sequences --format jsonl --shard 1/2 --out @todays-shard.jsonl");
        run(1, "merge @shard-0.jsonl @todays-shard.jsonl --format jsonl --out @mixed.jsonl");
        assertThat(rows("mixed.jsonl")).isEqualTo(rows("diff.jsonl"));
    }

    @Test
    void aDiffFileIsRepairedFrom() {
        run(0, "repair --from @diff.jsonl --table orders --table events --delete --apply --journal @new.journal");

        assertThat(sides.side2().rows(ORDERS)).isEqualTo(sides.side1().rows(ORDERS));
        assertThat(sides.side2().rows(EVENTS)).isEqualTo(sides.side1().rows(EVENTS));
    }

    @Test
    void aJournalIsUndone() {
        var orders = sides.side2().rows(ORDERS);
        var events = sides.side2().rows(EVENTS);
        repairByHand();

        run(0, "undo --apply @repair.journal");

        assertThat(sides.side2().rows(ORDERS)).isEqualTo(orders);
        assertThat(sides.side2().rows(EVENTS)).isEqualTo(events);
    }

    /** The run was killed after three of its four tables. They are repaired since, so only the state has these rows. */
    @Test
    void savedStateIsResumed() throws IOException {
        repairByHand();

        run(1, "compare --all --sequences --state @state --resume --format jsonl --out @d.jsonl --summary @s.json");

        assertThat(rows("d.jsonl")).isEqualTo(rows("diff.jsonl"));
        assertThat(read("s.json")).contains("resumed: 3 slices", "there is no usable key");
    }

    @Test
    void anAuditGoesOnFromItsHistory() throws IOException {
        sides.side2().execute("DELETE FROM orders WHERE id IN (3, 7)");
        Files.writeString(
                files.resolve("audit.yaml"),
                read("audit.yaml")
                        .replace("dsn-env: PGCMP_DSN1", "dsn: '" + sides.side1().dsn() + "'")
                        .replace("dsn-env: PGCMP_DSN2", "dsn: '" + sides.side2().dsn() + "'"));

        assertThat(run(1, "audit --config @audit.yaml").out()).contains("1 new, 5 persisting, 1 gone");

        try (Stream<Path> runs = Files.list(files.resolve(RELEASED_RUN).getParent())) {
            Path latest = runs.max(Path::compareTo).orElseThrow();
            assertThat(Files.readString(latest.resolve("changes.jsonl")))
                    .contains("{\"type\":\"gone\",\"table\":\"public.orders\",\"kind\":\"extra\",\"key\":\"7\",")
                    .contains(read(RELEASED_RUN + "/changes.jsonl")
                            .lines()
                            .filter(line -> line.contains("\"row\":"))
                            .map(line -> line.replace("\"new\"", "\"persisting\""))
                            .toList());
            assertThat(Files.readString(latest.resolve("report.html")))
                    .containsPattern("\"past\":\\[\\{\"started\":\\d+,\"status\":\"different\",\"rows1\":13,"
                            + "\"rows2\":12,\"changed\":2,\"missing\":2,\"extra\":1,\"unsettled\":0,\"link\":null}]");
        }
    }

    /** What the repair that wrote the journal did. */
    private void repairByHand() {
        sides.side2().execute("""
                INSERT INTO events VALUES (E'line\\n"é" ' || chr(8238), NULL);
                INSERT INTO orders VALUES (1, 'new', 1.50);
                UPDATE orders SET note = 'new', total = 3.00 WHERE id = 2""");
    }

    /** Fields may be added. */
    private static void assertKeepsFields(JsonNode released, JsonNode now) {
        if (released.isObject()) {
            released.properties().forEach(field -> {
                assertThat(now.has(field.getKey())).as(field.getKey()).isTrue();
                if (!VARYING.contains(field.getKey())) {
                    assertKeepsFields(field.getValue(), now.get(field.getKey()));
                }
            });
        } else if (released.path(0).isObject()) {
            assertThat(now.size()).isEqualTo(released.size());
            for (int i = 0; i < released.size(); i++) {
                assertKeepsFields(released.get(i), now.get(i));
            }
        } else if (released.isArray()) {
            assertThat(now).containsAll(released);
        } else {
            assertThat(now).isEqualTo(released);
        }
    }

    /** A word that starts with {@code @} names a file. */
    private Outcome run(int expectedExit, String commandLine) {
        List<String> arguments = Stream.of(commandLine.split(" "))
                .map(word ->
                        word.startsWith("@") ? files.resolve(word.substring(1)).toString() : word)
                .toList();
        Outcome outcome = Outcome.of(Outcome.dsns(sides), arguments);
        assertThat(outcome.exit()).as(outcome.toString()).isEqualTo(expectedExit);
        return outcome;
    }

    /** As the release wrote them, which knew no cause. */
    private List<String> rows(String diffFile) throws IOException {
        return read(diffFile)
                .lines()
                .filter(line -> line.startsWith("{\"type\":\"difference\""))
                .map(line -> line.replace(",\"cause\":null}", "}"))
                .toList();
    }

    private String read(String name) throws IOException {
        return Files.readString(files.resolve(name));
    }
}

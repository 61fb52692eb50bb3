package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs that look at only a part: audits on a budget or with a rotating shard, and {@code compare --from}. */
class KnownDriftTest {
    private final Sides sides = Sides.create();
    private final Path directory;
    private String said = "";

    KnownDriftTest(@TempDir Path directory) {
        this.directory = directory;
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    private void createTables(int count) {
        sides.both(IntStream.range(0, count)
                .mapToObj(i ->
                        "CREATE TABLE t%d AS SELECT generate_series(1, 20) AS id, 'a' AS note; ALTER TABLE t%1$d ADD PRIMARY KEY (id);"
                                .formatted(i))
                .collect(Collectors.joining()));
    }

    private String file(String name) {
        return directory.resolve(name).toString();
    }

    private Outcome run(String... arguments) {
        return Outcome.of(Outcome.dsns(sides), List.of(arguments));
    }

    /** Returns the summary. */
    private JsonNode audit(String settings) throws IOException {
        Files.writeString(directory.resolve("audit.yaml"), """
                version: 1
                history: history
                audits:
                  shop: {dsn1: "%s", dsn2: "%s", all: true, summary: summary.json, metrics: audit.prom, %s}
                """.formatted(
                        sides.side1().dsn(), sides.side2().dsn(), settings));
        Outcome outcome = run("audit", "--config", file("audit.yaml"));
        assertThat(outcome.err()).isEmpty();
        said = outcome.out();
        return new ObjectMapper().readTree(directory.resolve("summary.json").toFile());
    }

    /** One table is split by the key's hash, and eight are dealt out whole. */
    @ParameterizedTest
    @ValueSource(ints = {1, 8})
    void driftOutlastsTheRotationOfShards(int tables) throws IOException {
        createTables(tables);
        sides.side2().execute("UPDATE t0 SET note = 'b'");
        audit("shard: 1/2");
        assertThat(audit("shard: 0/2").path("changed").asInt()).isEqualTo(20);
        JsonNode rotated = audit("shard: 1/2");
        assertThat(rotated.path("change"))
                .hasToString("{\"new\":0,\"persisting\":20,\"gone\":0,\"unchecked\":0,\"deselected\":0}");
        assertThat(directory.resolve("audit.prom")).content().containsPattern("pgcmp_status.*status=\"different\"} 1");

        audit("shard: 0/2");
        sides.side2().execute("UPDATE t0 SET note = 'a'");
        JsonNode repaired = audit("shard: 1/2");
        assertThat(repaired.path("status").asText()).isEqualTo("match");
        assertThat(repaired.path("change").path("gone").asInt()).isEqualTo(20);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8})
    void driftOutlastsNightsOnWhichItsTableIsAbsentOrFails(int tables) throws IOException {
        createTables(tables);
        sides.side2().execute("UPDATE t0 SET note = 'b'");
        audit("shard: 0/2");
        audit("shard: 1/2");
        sides.side2().execute("ALTER TABLE t0 RENAME TO t0_aside");
        audit("shard: 0/2");
        sides.side2().execute("ALTER TABLE t0_aside RENAME TO t0");
        Path config = directory.resolve("audit.yaml");
        Files.writeString(config, Files.readString(config).replace("shard: 0/2", "overrides: {t0: {columns: typo}}"));
        assertThat(run("audit", "--config", config.toString()).exit()).isEqualTo(2);

        JsonNode back = audit("shard: 1/2");
        assertThat(back.path("changed").asInt()).isEqualTo(20);
        assertThat(back.at("/change/persisting").asInt()).isEqualTo(20);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 12})
    void driftOutlastsANewTypeOfItsKey(int tables) throws IOException {
        createTables(tables);
        sides.side2().execute("UPDATE t0 SET note = 'b'");
        audit("");
        sides.both("ALTER TABLE t0 ALTER id TYPE numeric(5,1)");
        for (int shard : List.of(1, 2, 0)) {
            JsonNode table = audit("shard: " + shard + "/3").at("/tables/0");
            assertThat(table.path("changed").asInt()).isEqualTo(20);
            assertThat(table.path("rows1").asInt()).isLessThanOrEqualTo(20);
        }
        sides.side2().execute("UPDATE t0 SET note = 'a'");
        sides.both("ALTER TABLE t0 ALTER id TYPE numeric(6,2)");
        assertThat(audit("shard: 1/3").path("status").asText()).isEqualTo("match");
    }

    @Test
    void driftThatAFullRunFoundOutlastsTheReturnToABudget() throws IOException {
        createTables(2);
        String budget = "state: state, max-age: 30d";
        String verifiedAt = audit(budget).at("/tables/1/verified_at").asText();
        sides.side2().execute("DELETE FROM t0 WHERE id = 3");
        audit("");

        JsonNode back = audit(budget);
        assertThat(back.path("missing").asInt()).isOne();
        assertThat(back.at("/change/persisting").asInt()).isOne();
        assertThat(back.at("/tables/1/verified_at").asText()).isEqualTo(verifiedAt);
    }

    @Test
    void aShardOnABudgetDoesNotCallAnotherShardsDriftGone() throws IOException {
        createTables(1);
        sides.side2().execute("UPDATE t0 SET note = 'b'");
        audit("");

        JsonNode change = audit("shard: 0/2, state: state, max-age: 30d").path("change");
        assertThat(change.path("gone").asInt()).isZero();
        assertThat(change.path("deselected").asInt())
                .isPositive()
                .isEqualTo(20 - change.path("persisting").asInt());
    }

    @Test
    void anAuditOnABudgetReportsAgeAndCoverage() throws IOException {
        createTables(2);
        sides.side2().execute("DELETE FROM t0 WHERE id = 3");
        String budget = "state: state, max-age: 30d";
        JsonNode first = audit(budget);
        JsonNode second = audit(budget);
        assertThat(second.path("change").path("persisting").asInt()).isOne();
        assertThat(second.at("/coverage/covered").asDouble()).isOne();
        assertThat(second.at("/coverage/compared_bytes").asLong(-1)).isZero();
        assertThat(said).contains("the oldest slice was compared");
        String verifiedAt = first.at("/tables/1/verified_at").asText();
        assertThat(second.at("/tables/1/verified_at").asText()).isEqualTo(verifiedAt);
        assertThat(directory.resolve("audit.prom"))
                .content()
                .containsPattern("pgcmp_table_verified_timestamp_seconds.*public.t1\"} "
                        + Instant.parse(verifiedAt).getEpochSecond())
                .containsPattern("pgcmp_table_covered_ratio.*public.t1\"} 1\n");

        sides.both("CREATE TABLE u (id int)");
        JsonNode outOfTime = audit(budget + ", max-time: 1ms, out: diff.jsonl, format: jsonl");
        assertThat(said).contains("% covered");
        assertThat(outOfTime.path("missing").asInt()).isOne();
        assertThat(outOfTime.at("/tables/2/status").asText()).isEqualTo("inconclusive");
        assertThat(outOfTime.at("/tables/2/verified_at").isNull()).isTrue();

        run("repair", "--from", file("diff.jsonl"), "--apply", "--journal", file("journal"))
                .quiet(0);
        JsonNode repaired = audit(budget);
        assertThat(repaired.path("status").asText()).isEqualTo("match");
        assertThat(repaired.path("change").path("gone").asInt()).isOne();
    }

    @Test
    void compareFromLooksOnlyAtTheListedRows() {
        createTables(2);
        sides.side2().execute("DELETE FROM t0 WHERE id IN (3, 4)");
        String diff = file("diff.jsonl");
        run("compare", "--all", "--format", "jsonl", "--out", diff).quiet(1);
        sides.side2().execute("INSERT INTO t0 VALUES (3, 'a'); DELETE FROM t1");

        assertThat(run("compare", "--from", diff, "--out", file("out")).quiet(1))
                .contains("different: 1 missing", "only the rows that");
        assertThat(run("compare", "--from", diff, "--out", diff).failure()).contains("diff.jsonl");
        assertThat(run("compare", "--from", diff, "--out", file("out"), "--state", file("state"))
                        .failure())
                .contains("--state cannot be used with --from");
        sides.side2().execute("INSERT INTO t0 VALUES (4, 'a')");
        assertThat(run("compare", "--from", diff, "--out", file("out")).quiet(0))
                .contains("only the rows that");
    }
}

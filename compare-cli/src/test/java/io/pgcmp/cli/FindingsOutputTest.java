package io.pgcmp.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Findings reach the terminal and the summary, however the comparison is run. */
class FindingsOutputTest {
    private static final List<String> EXPECTED = List.of(
            "table public.absent blocker",
            "partition public.p1 blocker",
            "column public.t.lacking blocker",
            "sequence public.s1 blocker",
            "sequence public.s2 blocker",
            "large_object 50001 blocker");

    private static Sides sides;

    @TempDir
    Path directory;

    @BeforeAll
    static void create() {
        sides = Sides.create();
        sides.both("""
                CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1); CREATE SEQUENCE s1; CREATE SEQUENCE s2;
                CREATE TABLE p (id int PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE p1 PARTITION OF p DEFAULT""");
        sides.side1().execute("""
                CREATE TABLE absent (); ALTER TABLE t ADD lacking int;
                SELECT setval('s1', 9), setval('s2', 9), lo_create(50001)""");
        sides.side2().execute("ALTER TABLE p DETACH PARTITION p1");
    }

    @AfterAll
    static void drop() {
        sides.close();
    }

    @Test
    void theTerminalNamesEachObjectAndSaysEachRemedyOnce() throws IOException {
        assertThat(compare("--out", path("diff")).quiet(1))
                .contains("3 in the schema", "public.absent\n  blocker    the table does not exist on side 2")
                .containsOnlyOnce("public.t.lacking")
                .containsOnlyOnce("  remedy     ALTER TABLE \"public\".\"t\" ADD COLUMN \"lacking\" integer")
                .containsOnlyOnce("public.s1")
                .containsOnlyOnce("pgcmp repair --sequences");
        assertThat(findings(directory.resolve("summary"))).containsExactlyInAnyOrderElementsOf(EXPECTED);
    }

    @Test
    void mergedShardsKeepThem() throws IOException {
        compare("--shard", "0/2", "--format", "jsonl", "--out", path("0"));
        compare("--shard", "1/2", "--format", "jsonl", "--out", path("1"));
        List<String> merge = List.of("merge", path("0"), path("1"), "--out", path("diff"), "--summary", path("merged"));
        assertThat(Outcome.of(Map.of(), merge).quiet(1)).contains("ADD COLUMN");
        assertThat(findings(directory.resolve("merged"))).containsExactlyInAnyOrderElementsOf(EXPECTED);
    }

    @Test
    void aResumedRunKeepsThem() throws IOException {
        String[] options = {"--table", "later", "--out", path("diff"), "--state", path("state"), "--resume"};
        assertThat(compare(options).exit()).isEqualTo(2);
        assertThat(compare(options).out()).contains("resumed: ");
        assertThat(findings(directory.resolve("summary"))).containsExactlyInAnyOrderElementsOf(EXPECTED);
    }

    @Test
    void anAuditKeepsThem() throws IOException {
        Files.writeString(directory.resolve("audit.yaml"), """
                version: 1
                history: history
                servers:
                  one: {dsn: "%s"}
                  two: {dsn: "%s"}
                audits:
                  shop: {reference: one, replicas: two, all: true, sequences: true, large-objects: true}
                """.formatted(
                        sides.side1().dsn(), sides.side2().dsn()));
        Outcome audit = Outcome.of(Map.of(), List.of("audit", "--config", path("audit.yaml")));
        assertThat(audit.exit()).as(audit.toString()).isEqualTo(1);
        try (Stream<Path> files = Files.walk(directory.resolve("history"))) {
            Path summary = files.filter(file -> file.endsWith("summary.json"))
                    .findFirst()
                    .orElseThrow();
            assertThat(findings(summary)).containsExactlyInAnyOrderElementsOf(EXPECTED);
        }
    }

    private Outcome compare(String... more) {
        Stream<String> common = Stream.of("--all", "--sequences", "--large-objects", "--summary", path("summary"));
        return Outcome.of(
                Outcome.dsns(sides), Stream.concat(common, Stream.of(more)).toList());
    }

    private String path(String name) {
        return directory.resolve(name).toString();
    }

    private static List<String> findings(Path summary) throws IOException {
        return new ObjectMapper()
                .readTree(summary.toFile())
                .path("findings")
                .valueStream()
                .map(each -> Stream.of("kind", "object", "severity")
                        .map(field -> each.get(field).asText())
                        .collect(joining(" ")))
                .toList();
    }
}

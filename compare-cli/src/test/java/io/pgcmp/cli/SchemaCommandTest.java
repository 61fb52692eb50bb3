package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code pgcmp schema} and {@code --definitions}. Other tests make roles on the shared servers, so those are ignored. */
class SchemaCommandTest {
    @AutoClose
    private final Sides sides = Sides.create();

    @TempDir
    Path directory;

    private Outcome run(String... arguments) {
        return Outcome.of(
                Outcome.dsns(sides),
                Stream.concat(Stream.of(arguments), Stream.of("--ignore=role")).toList());
    }

    private String path(String name) {
        return directory.resolve(name).toString();
    }

    private String read(String name) throws IOException {
        return Files.readString(directory.resolve(name));
    }

    @Test
    void theVerdictAndTheFindingsReachEveryOutput() throws IOException {
        sides.both("CREATE TABLE t (id int PRIMARY KEY); CREATE SEQUENCE s");
        String[] schema = {"schema", "--summary", path("summary"), "--metrics", path("m.prom"), "--html", path("page")};
        assertThat(run(schema).quiet(0)).contains("definitions on side 1", "match: no difference");

        sides.side1().execute("CREATE UNIQUE INDEX lost ON t (id); ALTER SEQUENCE s CYCLE");
        assertThat(run(schema).quiet(1))
                .contains(
                        "index public.lost",
                        "CREATE UNIQUE INDEX lost ON public.t",
                        "sequence public.s",
                        "different: 2 in the schema");
        assertThat(read("summary"))
                .contains("{\"name\":\"cycle\",\"side1\":\"CYCLE\",\"side2\":\"NO CYCLE\",\"diff\":[]}");
        assertThat(read("m.prom")).contains("kind=\"sequence\",severity=\"blocker\"} 1");
        assertThat(read("page")).contains("public.lost");

        assertThat(run("schema", "--summary", path("summary"), "--ignore=indices")
                        .failure())
                .contains("--ignore");
        assertThat(read("summary")).contains("\"status\":\"error\"");
    }

    @Test
    void oneShardOfAComparisonTakesTheDefinitions() {
        sides.both("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
        sides.side1().execute("ALTER TABLE t ALTER id SET DEFAULT 7");
        run("--all", "--out", path("plain")).quiet(0);
        run("--all", "--definitions", "--format=jsonl", "--shard=0/2", "--out", path("0"))
                .quiet(1);
        run("--all", "--definitions", "--format=jsonl", "--shard=1/2", "--out", path("1"))
                .quiet(0);

        assertThat(Outcome.of(Outcome.dsns(sides), List.of("merge", path("0"), path("1"), "--out", path("merged")))
                        .quiet(1))
                .containsOnlyOnce("default: 7 on side 1, none on side 2");
    }

    @Test
    void oneDatabaseIsNotComparedWithItself() {
        assertThat(run("schema", "--dsn2", sides.side1().dsn()).failure()).contains("both sides are the same database");
    }
}

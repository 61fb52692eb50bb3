package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Proxy;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A run that is killed and resumed, or spread over processes, gives the answer of a plain one. */
class LongRunTest {
    private static final Pattern COUNT = Pattern.compile("\"(rows1|rows2|changed|missing|extra)\": ?\\d+");

    private static Sides sides;

    @TempDir
    Path directory;

    @BeforeAll
    static void create() {
        sides = Sides.create();
        sides.both("""
                CREATE SCHEMA few; CREATE SCHEMA many;
                CREATE TABLE few.numbered AS SELECT i AS id, md5(i::text) AS v FROM generate_series(1, 9000) i;
                CREATE TABLE few.named AS SELECT v AS name, id FROM few.numbered;
                CREATE TABLE few.keyless AS SELECT id % 4000 AS id FROM few.numbered;
                ALTER TABLE few.numbered ADD PRIMARY KEY (id); ALTER TABLE few.named ADD PRIMARY KEY (name, id)""");
        sides.side1().execute("CREATE TABLE few.absent (id int); ALTER TABLE few.named ADD lacking int");
        sides.side2().execute("""
                UPDATE few.numbered SET v = 'x' WHERE id % 500 = 1; DELETE FROM few.numbered WHERE id % 700 = 0;
                UPDATE few.named SET id = -id WHERE id % 900 = 0; INSERT INTO few.keyless VALUES (7), (7), (-1)""");
        for (int i = 0; i < 32; i++) {
            String create = "CREATE TABLE many.t%d AS SELECT generate_series(1, %d) AS id";
            sides.side1().execute(create.formatted(i, 20));
            sides.side2().execute(create.formatted(i, i % 5 == 0 ? 19 : 20));
        }
    }

    @AfterAll
    static void drop() {
        sides.close();
    }

    @Test
    void killedAtRandomPointsAndResumed() throws IOException {
        Random random = new Random(Long.getLong("kill.seed", 1));
        List<String> expected = answer(compare("few"));
        int resumed = 0;
        try (Proxy proxy = Proxy.start(sides.side2().server())) {
            List<String> run =
                    new ArrayList<>(List.of("--dsn1", sides.side1().dsn(), "--dsn2", proxy.dsn(sides.side2())));
            run.addAll(List.of("-n", "few", "--max-snapshot", "2ms", "--state", path("state"), "--resume"));
            assertThat(answer(run)).isEqualTo(expected);
            long whole = proxy.bytes();
            for (int round = 0; round < Integer.getInteger("kill.runs", 4); round++) {
                long point = proxy.bytes() + (long) (random.nextDouble() * whole);
                Launched doomed = Launched.process(directory, ":", run);
                Await.until("the point to kill at", () -> proxy.bytes() >= point || doomed.hasEnded());
                doomed.signal("KILL");
                assertThat(doomed.exit()).as(doomed.said()).isIn(128 + 9, 1);
                sides.both(round % 2 == 0 ? "ANALYZE few.numbered, few.named, few.keyless" : "VACUUM FULL few.named");
                assertThat(answer(run)).as("round %d", round).isEqualTo(expected);
                resumed += Files.readString(directory.resolve("summary")).contains("resumed: ") ? 1 : 0;
            }
        }
        assertThat(resumed).isPositive();
    }

    @ParameterizedTest
    @CsvSource({"few,1", "few,3", "few,8", "many,3", "many,8"})
    void mergedShards(String schema, int shards) throws IOException {
        List<String> merge = new ArrayList<>(List.of("merge"));
        List<Launched> processes = new ArrayList<>();
        for (int shard = 0; shard < shards; shard++) {
            if (shard == 1) {
                processes.get(0).exit();
                sides.both("ANALYZE");
            }
            merge.add(path("shard" + shard));
            List<String> share = List.of("--shard", shard + "/" + shards, "--format", "jsonl", "-o", "shard" + shard);
            processes.add(Launched.process(
                    directory,
                    ":",
                    Stream.concat(compare(schema).stream(), share.stream()).toList()));
        }
        processes.forEach(
                process -> assertThat(process.exit()).as(process.said()).isIn(0, 1));
        assertThat(answer(merge)).isEqualTo(answer(compare(schema)));
    }

    private static List<String> compare(String schema) {
        return List.of("--dsn1", sides.side1().dsn(), "--dsn2", sides.side2().dsn(), "-n", schema);
    }

    /** The lines of the diff file, and the summary's counts. */
    private List<String> answer(List<String> command) throws IOException {
        Launched run = Launched.thread(
                Stream.concat(command.stream(), Stream.of("-o", path("diff"), "--summary", path("summary")))
                        .toList());
        assertThat(run.exit()).as(run.said()).isEqualTo(1);
        List<String> answer = new ArrayList<>(Files.readAllLines(directory.resolve("diff")));
        COUNT.matcher(Files.readString(directory.resolve("summary")))
                .results()
                .map(MatchResult::group)
                .forEach(answer::add);
        assertThat(answer).anyMatch(line -> line.startsWith("\"rows2\""));
        return answer;
    }

    private String path(String name) {
        return directory.resolve(name).toString();
    }
}

package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LauncherIT {
    private static final String DIFFERENT = "\ndifferent: 1 changed\n";

    private static Installed installed;
    private static Sides sides;

    private Shell shell;

    @BeforeAll
    static void install(@TempDir Path directory) throws IOException {
        installed = Installed.in(directory);
        sides = Sides.create();
        sides.both("CREATE TABLE café (id int PRIMARY KEY, name text); INSERT INTO café VALUES (1, 'thé')");
        sides.side2().execute("UPDATE café SET name = '茶'");
    }

    @AfterAll
    static void dropTables() {
        sides.close();
    }

    @BeforeEach
    void openShell(@TempDir Path directory) {
        shell = installed.shell(directory, sides).with(Map.of("XDG_CACHE_HOME", "/dev/null"));
    }

    @Test
    void namesNeedNotBeAscii() {
        assertThat(shell.run("pgcmp -t café --filter \"name = '茶'\" -o 'é è'").quiet(1))
                .endsWith(DIFFERENT);
        assertThat(shell.run("cat 'é è'").quiet(0)).isEqualTo("1 (thé) (茶)\n");
    }

    /** On this Java, and on those of 17 or later that Linux distributions install beside it. */
    @Test
    void theJarRunsAloneWithoutAWarning() throws IOException {
        Path home = Path.of(System.getProperty("java.home")).toRealPath();
        try (Stream<Path> beside = home.startsWith("/usr/lib/jvm") ? Files.list(home.getParent()) : Stream.of(home)) {
            for (Path java : beside.filter(each -> !Files.isSymbolicLink(each)).toList()) {
                shell.with(Map.of("JAVA_HOME", java.toString()));
                if (java.equals(home) || shell.run("pgcmp -V").exit() == 0) {
                    assertThat(shell.run("\"$JAVA_HOME/bin/java\" -jar \"$JAR\" --all")
                                    .quiet(1))
                            .endsWith(DIFFERENT);
                }
            }
        }
    }

    @Test
    void theArchiveHoldsTheProductAlone() throws IOException {
        assertThat(List.of("LICENSE", "THIRD-PARTY.md", "docs/options.md", "share/man/man1/pgcmp.1"))
                .allSatisfy(name -> assertThat(installed.root().resolve(name)).isNotEmptyFile());
        List<String> credited = Files.readAllLines(installed.root().resolve("THIRD-PARTY.md")).stream()
                .filter(line -> line.matches("\\|.*`.*"))
                .map(line -> line.split("`", -1)[1].replace('.', '/'))
                .toList();
        try (ZipFile jar = new ZipFile(installed.root().resolve("lib/pgcmp.jar").toFile())) {
            assertThat(jar.stream().map(ZipEntry::getName).filter(name -> !name.matches("META-INF/.*|.*/")))
                    .noneMatch(name -> name.contains("testdata"))
                    .filteredOn(name -> !name.startsWith("io/pgcmp/"))
                    .allMatch(name -> credited.stream().anyMatch(name::startsWith), "is in THIRD-PARTY.md");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"JAVA_HOME=/nonesuch", "PGCMP_JAVA_OPTS=-Xnonesuch", "JAVA_TOOL_OPTIONS=-Xmx1k"})
    void aJavaThatCannotStartIsAnError(String setting) {
        assertThat(shell.run(setting + " pgcmp --all").failure()).containsIgnoringCase("java 17 or later");
    }

    @Test
    void runningOutOfMemoryIsAnError() {
        try (Sides large = Sides.create()) {
            large.both("CREATE TABLE t (id int PRIMARY KEY, v text)");
            large.side1().execute("INSERT INTO t VALUES (1, repeat('x', 70000000))");
            Outcome outcome = shell.with(Outcome.dsns(large)).run("PGCMP_JAVA_OPTS='-Xmx64m -Da=b' pgcmp -t t");
            assertThat(outcome.exit()).isEqualTo(2);
            assertThat(outcome.out()).doesNotContain("match");
            assertThat(outcome.err()).contains("out of memory").hasLineCount(2);
        }
    }

    @Test
    void aPlanThatCannotBeWrittenIsAnError() {
        assertThat(shell.run("pgcmp --all --explain >&-").failure()).contains("could not write to standard output");
    }

    @Test
    void temporaryFilesGoToTmpdir() {
        Outcome outcome = shell.run("TMPDIR='/none such' PGCMP_JAVA_OPTS=-XshowSettings:properties pgcmp --version");
        assertThat(outcome.out()).isEqualTo(Installed.NAME.replaceFirst("-", " ") + "\n");
        assertThat(outcome.err()).contains("java.io.tmpdir = /none such\n");
    }

    @Test
    void theFirstComparisonLeavesAnArchiveThatOnlyAPrivateCacheServes() {
        // Java 17 archives only its own classes when the jar's path holds a space.
        shell.run("mkdir -m 700 cache && cp -R \"${JAR%/lib/*}\" plain").quiet(0);
        String setUp = """
                export PATH="$PWD/plain/bin:$PATH" XDG_CACHE_HOME="$PWD/cache"
                export PGCMP_JAVA_OPTS=-Xlog:class+load:file=loaded
                """;
        String isShared = "pgcmp -V >/dev/null; grep -q 'cli.Main source: shared' loaded";
        shell.run(setUp + isShared).quiet(1);
        assertThat(shell.run("ls cache/pgcmp").quiet(0)).isEmpty();

        assertThat(shell.run(setUp + "pgcmp --all").quiet(1)).endsWith(DIFFERENT);
        assertThat(shell.run("ls cache/pgcmp").quiet(0)).matches("\\d+\\.jsa\n");
        assertThat(shell.run(setUp + "pgcmp --all").quiet(1)).endsWith(DIFFERENT);
        shell.run(setUp + isShared).quiet(0);

        String audit = """
                printf 'version: 1\\nhistory: past\\naudits: {a: {dsn1: "%s", dsn2: "%s", all: true}}' \\
                    "$PGCMP_DSN1" "$PGCMP_DSN2" >audit.yaml
                pgcmp audit --config audit.yaml >/dev/null; grep -q 'snakeyaml.* source: shared' loaded
                """;
        shell.run(setUp + audit).quiet(1);
        shell.run(setUp + audit).quiet(0);

        shell.run(setUp + "chmod 770 cache/pgcmp; " + isShared).quiet(1);
        shell.run(setUp + "chmod 700 cache/pgcmp; chmod 707 cache; " + isShared).quiet(1);
    }

    @Test
    void flightRecorderGetsNoArchiveToCrashOn() {
        String run = "XDG_CACHE_HOME=$PWD/cache PGCMP_JAVA_OPTS=-XX:StartFlightRecording pgcmp --all";
        assertThat(shell.run("mkdir -m 700 cache; " + run).out()).endsWith(DIFFERENT);
        assertThat(shell.run("ls cache/pgcmp").quiet(0)).isEmpty();
    }

    /** A script stands in for Maven, which could not build inside its own build. */
    @Test
    void aCheckoutBuildsOnceAndAgainWhenChanged() {
        shell.run("""
                mkdir -p 'a b/bin' tools && cp "$(command -v pgcmp)" 'a b/bin' && cd 'a b'
                mkdir -p compare-core/src/main compare-cli/src/main compare-cli/target
                touch pom.xml compare-core/pom.xml compare-cli/pom.xml
                find . -exec touch -t 200001010000 {} +
                cat >../tools/mvn <<'END' && chmod +x ../tools/mvn
                #!/bin/sh
                echo noise; echo built >>../builds; sleep 1
                cp "$JAR" compare-cli/target/ && [ ! -e compare-core/src/main/broken ]
                END
                """).quiet(0);
        String run = "PATH=$PWD/tools:$PATH 'a b/bin/pgcmp' -V";
        Outcome three = shell.run(run + " & " + run + " & wait; " + run);
        assertThat(three.out()).matches("(pgcmp \\S+\n){3}");
        assertThat(three.err()).isEqualTo("pgcmp: building\n");

        assertThat(shell.run("touch 'a b/compare-core/src/main/broken'; " + run).failure())
                .contains("noise");
        assertThat(shell.run(run).failure()).contains("the build failed");

        String killedBuild = "true & wait; ln -s $! 'a b/target/building'; ";
        assertThat(shell.run(killedBuild + "rm 'a b/compare-core/src/main/broken'; " + run)
                        .exit())
                .isZero();
        assertThat(shell.run("cat builds").quiet(0)).hasLineCount(4);
    }
}

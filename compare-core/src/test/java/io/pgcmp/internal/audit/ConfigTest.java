package io.pgcmp.internal.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.pgcmp.internal.audit.config.AuditConfig;
import io.pgcmp.internal.audit.config.AuditTask;
import io.pgcmp.internal.io.OutputPaths;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
    private static final Path EXAMPLE = Path.of("../deploy/audit.yaml");
    private static final String SECRET = "hunter2";

    /** An audit's further keys start on line 11. */
    private static final String START = """
            version: 1
            servers:
              a: {dsn: host=a password=hunter2}
              b:
                dsn: postgresql://me:hunter2@b/shop
              c: {dsn-env: C}
            audits:
              shop:
                reference: a
                replicas: [b, c]
            """;

    @TempDir
    Path directory;

    @Test
    void theExampleLoads() {
        AuditConfig config = read(EXAMPLE);

        assertThat(config.tasks())
                .map(AuditTask::name)
                .containsExactly("shop/berlin", "shop/warehouse", "billing/berlin");
        assertThat(config.tasks()).map(task -> task.keep().age().toDays()).containsExactly(90L, 90L, 400L);
        Request shop = config.tasks().get(1).options();
        assertThat(shop.texts(Options.EXCLUDE_TABLE)).containsExactly("sessions", "tmp_*");
        assertThat(shop.get(Options.MAX_ACTIVE)).isEqualTo(20);
        assertThat(shop.has(Options.FILTER)).isFalse();
        assertThat(shop.at("public", "events").texts(Options.FILTER)).containsExactly("created_at > current_date - 7");
        assertThat(config.unused()).isEmpty();
        assertThat(config.select(List.of("billing"))).map(AuditTask::name).containsExactly("billing/berlin");
        assertThatThrownBy(() -> config.select(List.of("billing", "shpo"))).hasMessage("unknown audit \"shpo\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void aFileSavedOnWindowsReadsTheSame(String charset) throws IOException {
        String text = Files.readString(EXAMPLE) + "    filter: |\n      city = 'Köln'\n      OR vip\n";
        String clean = plain(read(text));

        AuditConfig saved =
                read(("\uFEFF" + text.replaceAll("(?m)(?<!'Köln')$", " ").replace("\n", "\r\n")).getBytes(charset));

        assertThat(plain(saved)).isEqualTo(clean).contains("Köln");
    }

    @Test
    void valuesStayAsTheyWereTyped() throws IOException {
        AuditTask task = read(START
                        + "    table: [no, 010, 1e3, null, ~, 1_000, 2027-01-01, '\"Odd\"']\n    jobs: 010\n    database: off")
                .tasks()
                .get(0);

        assertThat(task.options().texts(Options.TABLE))
                .containsExactly("no", "010", "1e3", "null", "~", "1_000", "2027-01-01", "\"Odd\"");
        assertThat(task.options().get(Options.JOBS)).isEqualTo(10);
        assertThat(task.database()).contains("off");
    }

    @Test
    void eachReplicaGetsPathsOfItsOwnBesideTheFile() throws IOException {
        AuditConfig config = read(START + "    all: true\n    state: state/{audit}-{replica}");

        assertThat(config.history()).isEqualTo(directory.resolve("pgcmp-history"));
        assertThat(config.tasks())
                .map(task -> task.options().get(Options.STATE))
                .containsExactly(directory.resolve("state/shop-b"), directory.resolve("state/shop-c"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            tabel: t                                  | line 11: unknown key "tabel"           | nearest is "table"
            exclude_table: t                          | line 11: unknown key                   | "exclude-table"
            Keep: 3d                                  | line 11: unknown key "Keep"            | nearest is "keep"
            explain: true                             | line 11: unknown key "explain"         | nearest
            table: t;    table: u                     | line 12: duplicate key "table"         | on line 11
            all: true;  shop: {all: true}             | line 12: duplicate key "shop"          | on line 8
            table:                                    | line 11: the key "table" has no value  | line
            table: []                                 | line 11: the list of "table" is empty  | line
            table: !orders items                      | line 11: a value starts with !         | quotes
            table: *hunter2                           | line 11: invalid YAML                  | quotes
            table: t;---;audits: {}                   | line 12: invalid YAML                  | single document
            filter: [a, b]                            | line 11: expected a single value       | Quote
            all: yes                                  | line 11: invalid value for "all"       | [true, false]
            all: false                                | line 8: audit "shop": nothing is selected | all
            all: true;    keep: 30                    | line 12: invalid value for "keep"      | 30 runs
            all: true;    keep: 6m                    | line 12: invalid value for "keep"      | 90d
            all: true;    out: diff                   | "out" of shop/c would overwrite "out" of shop/b | {replica}
            all: true;    out: '-'                    | line 12: invalid value for "out"       | path
            all: true;    metrics: audit.yaml         | the metrics would overwrite the configuration | line 12
            all: true;  x: {reference: a, dsn2: host=a password=hunter2} | names server "a" twice | same DSN
            all: true;    dsn2: x                     | line 8: audit "shop" needs either      | dsn2
            all: true;    overrides: {t: {jobs: 2}}   | "jobs" cannot be set for single tables | filter
            all: true;    overrides: {t: {fliter: x}} | line 12: unknown key "fliter"          | "filter"
            all: true;  ../up: {all: true}            | line 12: invalid name                  | letters
            all: true;  x: {reference: a, replicas: [b, b], all: true} | names server "b" twice | line 12
            all: true;  x: {reference: a, replicas: a, all: true}      | names server "a" twice | line 12
            all: true;  x: {reference: a, replicas: bb}                | unknown server "bb"    | nearest is "b"
            all: true;  x: {reference: 'postgresql://me:hunter2@b'}    | line 12: unknown server | nearest
            all: true;  x: {dsn1: password=a,hunter2}                  | line 12: unknown key   | nearest
            all: true;  x: {dsn1: 'password=${PW}'}                    | variables are not expanded | dsn-env
            dsn1: "password=hunter2                   | invalid YAML                           | line 11
            dsn1: password=hunter2: x                 | line 11: invalid YAML                  | quotes
            dsn1: "password=\\Uhunter2"               | line 11: invalid YAML                  | quotes
            jobs: 2;      password=hunter2            | line 11: invalid value for "jobs"      | whole number
            """)
    void aMistakeIsNamedWithItsLineAndWithoutSecrets(String lines, String message, String more) {
        PgcmpException error =
                catchThrowableOfType(PgcmpException.class, () -> read(START + "    " + lines.replace(';', '\n')));

        assertThat(error.describe()).contains(message, more).doesNotContain(SECRET);
    }

    @Test
    void aFileNeedsItsVersionAndItsEncoding() {
        assertThatThrownBy(() -> read("version: 2\nfleets: x")).hasMessageContaining("only version 1");
        assertThatThrownBy(() -> read(START.replace("version: 1", "")))
                .hasMessageContaining("\"version: 1\" is missing");
        assertThatThrownBy(() -> read("# nothing\n")).hasMessageContaining("is empty");
        assertThatThrownBy(() -> read(new byte[] {'#', (byte) 0xF6, '\n'})).hasMessageContaining("cannot be read");
        assertThatThrownBy(() -> read(directory.resolve("absent"))).hasMessageContaining("no such file");
    }

    @Test
    void aDamagedFileIsReadOrRefusedInWordsThatHoldNoSecret() throws IOException {
        String whole = START
                + "    table: [t, u]\n    keep: 3 runs\n    out: '{replica}.out'\n    overrides:\n      t: {key: id}\n";
        List<String> pieces = List.of(
                "\n",
                "\n  ",
                " ",
                "\t",
                ": ",
                "- ",
                "? ",
                "\"",
                "'",
                "\\",
                "\\U",
                "[",
                "]",
                "{",
                "}",
                ",",
                "&x ",
                "*x",
                "!",
                "!!binary ",
                "#",
                "|",
                ">",
                "%",
                "\0",
                "<<: ",
                "\n---\n",
                "é",
                "\u2028");
        Random random = new Random(8);
        int refused = 0;
        int rounds = Integer.getInteger("fuzz.rounds", 1000);
        for (int round = 0; round < rounds; round++) {
            StringBuilder text = new StringBuilder(whole);
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(text.length());
                text.replace(
                        at,
                        at + random.nextInt(3),
                        random.nextInt(4) == 0 ? "" : pieces.get(random.nextInt(pieces.size())));
            }
            try {
                assertThat(plain(read(text.toString()))).as("%s", text).doesNotContain(SECRET);
            } catch (PgcmpException e) {
                refused++;
                assertThat(e.describe()).as("%s", text).contains("audit.yaml").doesNotContain(SECRET);
            }
        }
        assertThat(refused).isBetween(rounds / 2, rounds - 1);
    }

    private static String plain(AuditConfig config) {
        return config.history() + " "
                + config.tasks().stream()
                        .map(task -> task.name()
                                + task.servers()
                                + task.database()
                                + task.keep()
                                + task.options().selection())
                        .toList();
    }

    private AuditConfig read(String text) throws IOException {
        return read(text.getBytes(UTF_8));
    }

    private AuditConfig read(byte[] bytes) throws IOException {
        return read(Files.write(directory.resolve("audit.yaml"), bytes));
    }

    static AuditConfig read(Path file) {
        return AuditConfig.read(file, new OutputPaths().spare(file, "the configuration"));
    }
}

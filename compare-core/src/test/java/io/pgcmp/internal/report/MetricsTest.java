package io.pgcmp.internal.report;

import static io.pgcmp.internal.report.Examples.ORDERS;
import static io.pgcmp.internal.report.Examples.RUN;
import static io.pgcmp.internal.report.Examples.changed;
import static io.pgcmp.internal.report.Examples.extra;
import static io.pgcmp.internal.report.Examples.missing;
import static io.pgcmp.internal.report.Examples.orders;
import static io.pgcmp.internal.report.Examples.result;
import static io.pgcmp.internal.report.Examples.table;
import static io.pgcmp.internal.report.Examples.varied;
import static java.io.OutputStream.nullOutputStream;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.internal.report.metrics.MetricSeries;
import io.pgcmp.internal.report.metrics.MetricSeries.Labels;
import io.pgcmp.internal.report.metrics.MetricsFile;
import io.pgcmp.model.Coverage;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.WatchStatus;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MetricsTest {
    private static final Path RULES = Path.of("../deploy/prometheus");
    private static final Labels BERLIN = new Labels("shop", "berlin");
    private static final Labels HOSTILE = new Labels("a\"} 1\nb\\", "\r\u2028é");
    private static final String COMPLETE =
            "pgcmp_last_complete_run_timestamp_seconds{audit=\"shop\",replica=\"\"} 1741917612\n";

    @TempDir
    Path directory;

    private Path file;
    private Request request;

    @BeforeEach
    void nameTheFile() {
        file = directory.resolve("shop.prom");
        request = Request.EMPTY.with(Options.OUT, "-").with(Options.METRICS, file.toString());
    }

    @Test
    void holdsARunForAnyUserToRead() throws IOException {
        write(result(orders(changed(1), changed(2), missing(3), extra(4).unsettled())), nullOutputStream());
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-r--r--");
        assertThat(Files.readString(file)
                        .replace("audit=\"shop\",replica=\"\",", "")
                        .lines())
                .contains(
                        "pgcmp_status{status=\"match\"} 0",
                        "pgcmp_status{status=\"different\"} 1",
                        COMPLETE.strip(),
                        "pgcmp_duration_seconds{audit=\"shop\",replica=\"\"} 12.5",
                        "pgcmp_table_status{table=\"public.orders\",status=\"different\"} 1",
                        "pgcmp_table_rows{table=\"public.orders\",side=\"2\"} 999",
                        "pgcmp_table_differences{table=\"public.orders\",kind=\"changed\"} 2",
                        "pgcmp_table_differences{table=\"public.orders\",kind=\"missing\"} 1",
                        "pgcmp_table_differences{table=\"public.orders\",kind=\"extra\"} 0",
                        "pgcmp_table_differences{table=\"public.orders\",kind=\"unsettled\"} 1",
                        "pgcmp_table_duration_seconds{table=\"public.orders\"} 0.25");
    }

    @Test
    void noKindOfFailureMovesTheTimeOfTheLastCompleteRun() throws IOException {
        write(result(orders()), nullOutputStream());
        try (Reports reports = Reports.open(OutputSettings.of(request), nullOutputStream())) {
            assertThat(file).content().contains("status=\"match\"} 1");
            reports.fail(new PgcmpException("could not connect"));
        }
        assertFailedSinceComplete();

        Run later = new Run(RUN.servers(), "", RUN.shard(), Instant.now(), Duration.ZERO);
        write(result(later, varied().tables().get(1)), nullOutputStream());
        assertFailedSinceComplete();

        OutputStream closed = nullOutputStream();
        closed.close();
        assertThatThrownBy(() -> write(result(later, orders()), closed)).isInstanceOf(PgcmpException.class);
        assertFailedSinceComplete();
    }

    @Test
    void keepsOtherRunsUntilTheyAreDropped() throws IOException {
        update(metrics -> metrics.put(HOSTILE, varied()));
        String alone = Files.readString(file);
        Files.writeString(file, "\uFEFF" + alone.replace("\n", " \r\n") + "pgcmp_status{audit=\"cut");
        update(metrics -> metrics.put(BERLIN, result(orders(changed(1)))));
        update(metrics -> metrics.put(BERLIN, result(orders())));
        assertThat(file).content().containsOnlyOnce("pgcmp_status{audit=\"shop\",replica=\"berlin\",status=\"match\"}");
        update(metrics -> metrics.retain(List.of(HOSTILE)));
        assertThat(file).content().isEqualTo(alone);
    }

    @Test
    void processesThatShareAFileLoseNoRun() throws IOException, InterruptedException {
        List<Process> writers = new ArrayList<>();
        for (String audit : List.of("a", "b", "c")) {
            writers.add(new ProcessBuilder(Programs.java(Writer.class, file.toString(), audit)).start());
        }
        for (Process writer : writers) {
            assertThat(writer.waitFor()).isZero();
        }
        assertThat(Files.readAllLines(file))
                .filteredOn(line -> line.startsWith("pgcmp_duration_seconds"))
                .hasSize(3 * Writer.RUNS);
    }

    @Test
    void promtoolAcceptsTheFile() throws IOException, InterruptedException {
        update(metrics -> {
            metrics.put(BERLIN, result(table("public.\"a\\\"\"\n} 7\"", ORDERS, List.of(changed(1)))));
            metrics.put(HOSTILE, varied());
            metrics.putFailure(new Labels("shop", "lima"), Instant.now());
        });
        assertThat(file).content().contains("table=\"public.\\\"a\\\\\\\"\\\"\\n} 7\\\"\"");
        Programs.output(Programs.installed("promtool", "check", "metrics").redirectInput(file.toFile()), directory);
    }

    @ParameterizedTest
    @CsvSource({"alerts, 6", "watch-alerts, 4"})
    void theAlertsFireOnTheMetricsThatAreWritten(String name, int count) throws IOException, InterruptedException {
        Result compared = result(orders().withCoverage(new Coverage(null, Duration.ofDays(7), 100, 50, 10)));
        WatchStatus watched = new WatchStatus("0/1", Instant.EPOCH, Duration.ZERO, List.of());
        write(
                new Result(compared.run(), compared.tables(), List.of(), List.of(), () -> {}, null, watched),
                nullOutputStream());
        Path rules = RULES.resolve(name + ".yml");
        List<String> named = Pattern.compile("pgcmp_\\w+")
                .matcher(Files.readString(rules))
                .results()
                .map(metric -> "\n" + metric.group() + "{")
                .toList();
        assertThat(file).content().contains(named);
        String tests = RULES.resolve(name + ".test.yml").toString();
        assertThat(Programs.output(Programs.installed("promtool", "check", "rules", rules.toString()), directory))
                .contains(count + " rules found");
        assertThat(Programs.output(Programs.installed("promtool", "test", "rules", tests), directory))
                .contains("SUCCESS");
    }

    private void assertFailedSinceComplete() {
        assertThat(file)
                .content()
                .contains(COMPLETE, "pgcmp_status{audit=\"shop\",replica=\"\",status=\"error\"} 1")
                .doesNotContain("status=\"match\"} 1");
    }

    private void write(Result result, OutputStream stdout) {
        try (Reports reports = Reports.open(OutputSettings.of(request), stdout)) {
            reports.write(result);
        }
    }

    private void update(Consumer<MetricSeries> change) {
        MetricsFile.update(file, nullOutputStream(), change);
    }

    /** Records the runs of one audit, one at a time. */
    static final class Writer {
        static final int RUNS = 30;

        private Writer() {}

        public static void main(String[] arguments) {
            for (int i = 0; i < RUNS; i++) {
                Labels labels = new Labels(arguments[1], "replica" + i);
                MetricsFile.update(Path.of(arguments[0]), System.out, metrics -> metrics.put(labels, result()));
            }
        }
    }
}

package io.pgcmp.bench;

import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of {@code bin/bench}. */
@Command(
        name = "bin/bench",
        description = "Races pgcmp against baselines and peers on two servers of its own, and prints Markdown.",
        footer = "%nbin/bench jmh [JMH's arguments] times the client's hot paths instead."
                + "%nExits with 1 if an answer was wrong or a race failed; a missed target is only reported.",
        showDefaultValues = true)
public final class Main implements Callable<Integer> {
    private static final Path ROOT = Path.of(System.getProperty("bench.root", "."));

    @Parameters(paramLabel = "SUITE", description = "Any of ${COMPLETION-CANDIDATES}. Default: all but watch_hour.")
    private @Nullable List<Suite> suites;

    @Option(names = "--scale", description = "Multiplies the numbers of rows and tables.")
    private double scale = 1;

    @Option(names = "--rounds", description = "How often each contender runs; the median counts.")
    private int rounds = 3;

    @Option(names = "--data", paramLabel = "DIR", description = "Keep the servers' data here for the next run.")
    private @Nullable Path data;

    @Option(names = "--only", paramLabel = "REGEX", description = "Run only the races whose title has a match.")
    private String only = "";

    @Option(names = "--skip", paramLabel = "REGEX", description = "Leave out the contenders whose name has a match.")
    private String skip = "^$";

    @Option(names = "--launcher", paramLabel = "FILE", description = "The pgcmp command to time.")
    private Path launcher = ROOT.resolve("bin/pgcmp");

    @Option(names = "--chart", paramLabel = "FILE", description = "Where the shapes suite draws its chart.")
    private Path chart = ROOT.resolve("benchmarks/target/shapes.svg");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() {
        if (!(scale > 0) || rounds < 1) {
            throw new CommandLine.ParameterException(new CommandLine(this), "--scale and --rounds must be above zero");
        }
        Bench.Settings settings = new Bench.Settings(scale, rounds, only, skip, launcher.toAbsolutePath(), chart);
        try (Servers servers = Servers.start(data);
                Bench bench = new Bench(settings, servers)) {
            bench.warmLauncher();
            (suites == null ? EnumSet.complementOf(EnumSet.of(Suite.WATCH_HOUR)) : suites)
                    .forEach(suite -> suite.run(bench));
            return bench.report.finish() ? 0 : 1;
        }
    }
}

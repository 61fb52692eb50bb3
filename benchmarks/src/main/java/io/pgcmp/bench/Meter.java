package io.pgcmp.bench;

import io.pgcmp.testdata.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Measures one run from outside, by the kernel's counters, so that measuring costs the run nothing. */
record Meter(Servers servers, List<Gauge> gauges) {
    static final double MEGABYTE = 1 << 20;

    /** Linux's USER_HZ. */
    private static final double TICKS_A_SECOND = 100;

    /** A counter of a race's own, whose growth during a run is reported: in all, or for each second. */
    record Gauge(String name, boolean perSecond, DoubleSupplier counter) {}

    Contender.Sample measure(DoubleSupplier work) {
        letBackendsEnd();
        double[] before = readGauges();
        List<ProcessHandle> postmasters = postmasters();
        double cpu = serverSeconds();
        double wire = loopbackBytes();
        long started = System.nanoTime();
        double peak = work.getAsDouble();
        double seconds = secondsSince(started);
        wire = loopbackBytes() - wire;
        letBackendsEnd();
        cpu = postmasters().equals(postmasters) ? serverSeconds() - cpu : Double.NaN; // A restart resets the count.
        double span = secondsSince(started);
        double[] after = readGauges();
        List<Double> growth = IntStream.range(0, gauges.size())
                .mapToObj(i -> (after[i] - before[i]) / (gauges.get(i).perSecond() ? span : 1))
                .toList();
        return new Contender.Sample(seconds, cpu, wire, peak, growth);
    }

    static double secondsSince(long nanoTime) {
        return (double) (System.nanoTime() - nanoTime) / 1e9;
    }

    /** A backend outlives its client for a moment, in which it drops temporary tables and reports its statistics. */
    private static void letBackendsEnd() {
        Unchecked.run(() -> Thread.sleep(100));
    }

    private double[] readGauges() {
        return gauges.stream()
                .mapToDouble(gauge -> gauge.counter().getAsDouble())
                .toArray();
    }

    /** Everything on loopback, with its TCP and IP headers. */
    private static double loopbackBytes() {
        return Double.parseDouble(
                Unchecked.get(() -> Files.readString(Path.of("/sys/class/net/lo/statistics/rx_bytes"))));
    }

    private double serverSeconds() {
        return (double) postmasters().stream()
                        .mapToLong(Meter::ticksWithChildren)
                        .sum()
                / TICKS_A_SECOND;
    }

    private List<ProcessHandle> postmasters() {
        return Stream.of(servers.side1(), servers.side2())
                .map(server -> server.dataDirectory().resolve("postmaster.pid"))
                .map(file -> Long.parseLong(
                        Unchecked.get(() -> Files.readAllLines(file)).get(0)))
                .map(pid -> ProcessHandle.of(pid).orElseThrow())
                .toList();
    }

    /** A child's time moves to the postmaster when it is reaped, so the sum holds only if that did not grow meanwhile. */
    private static long ticksWithChildren(ProcessHandle postmaster) {
        while (true) {
            long own = ticks(postmaster);
            long children = postmaster.descendants().mapToLong(Meter::ticks).sum();
            if (own == ticks(postmaster)) {
                return own + children;
            }
        }
    }

    /** User and system time, its own and that of the children it has reaped: fields 14 to 17 of proc_pid_stat(5). */
    private static long ticks(ProcessHandle process) {
        try {
            String stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat"));
            String[] fromThird = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
            return IntStream.rangeClosed(14, 17)
                    .mapToLong(field -> Long.parseLong(fromThird[field - 3]))
                    .sum();
        } catch (IOException ended) {
            return 0;
        }
    }
}

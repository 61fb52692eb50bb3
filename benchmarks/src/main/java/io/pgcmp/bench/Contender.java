package io.pgcmp.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Something to time, and what was measured of it. A figure is NaN if there is none. */
final class Contender {
    /** One run. {@code gauges} are in the order of the race's. */
    record Sample(double seconds, double serverSeconds, double wireBytes, double peakBytes, List<Double> gauges) {}

    final String name;

    /** Does the timed work, and returns its peak resident bytes. */
    final DoubleSupplier work;

    final List<Sample> samples = new ArrayList<>();
    private Runnable preparation = () -> {};
    private @Nullable BooleanSupplier check;
    private boolean wrong;

    Contender(String name, DoubleSupplier work) {
        this.name = name;
        this.work = work;
    }

    /** Sets what is done, untimed, before each run. */
    Contender preparedBy(Runnable action) {
        preparation = action;
        return this;
    }

    /** Sets what tells, untimed, whether a run's answer was right. */
    Contender checkedBy(BooleanSupplier test) {
        check = test;
        return this;
    }

    void runOnce(Meter meter) {
        preparation.run();
        samples.add(meter.measure(work));
        wrong |= check != null && !check.getAsBoolean();
    }

    boolean isChecked() {
        return check != null;
    }

    boolean wasWrong() {
        return wrong;
    }

    double median(ToDoubleFunction<Sample> figure) {
        double[] sorted = samples.stream().mapToDouble(figure).sorted().toArray();
        return sorted.length == 0 ? Double.NaN : (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    double seconds() {
        return median(Sample::seconds);
    }

    /** How many times as long as the other this one takes. */
    double over(Contender other) {
        return seconds() / other.seconds();
    }

    double gauge(int index) {
        return median(sample -> sample.gauges().get(index));
    }

    /** The highest of all runs. */
    double peakMegabytes() {
        return samples.stream().mapToDouble(Sample::peakBytes).max().orElse(Double.NaN) / Meter.MEGABYTE;
    }
}

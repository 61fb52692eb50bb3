package io.pgcmp.internal.recheck;

import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.recheck.InFlightRule.Verdict;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Feeds the rule with the rounds of one key, whose rows have one compared field. */
final class KeyRounds {
    private final InFlightRule rule;
    private final List<TimedLsnSample> samples = new ArrayList<>();
    private KeyHistory history = KeyHistory.EMPTY;

    KeyRounds(InFlightRule rule) {
        this.rule = rule;
    }

    static InFlightRule rule(boolean uniqueKey, boolean synchronousStandby) {
        return new InFlightRule(
                ReplicationMode.SUBSCRIPTION, uniqueKey, false, true, synchronousStandby, Duration.ofMinutes(1));
    }

    static TextTuple row(String value, int xmin, int xmax) {
        return TextTuple.of(List.of(value, String.valueOf(xmin), String.valueOf(xmax)));
    }

    static TimedLsnSample sample(long written, long applied, String... committing) {
        List<String> open = List.of(committing);
        return new TimedLsnSample(
                new LsnSample(written, applied, applied, open, open, List.of(), null), new Stopwatch(0));
    }

    static KeyObservation observe(List<TextTuple> side1, List<TextTuple> side2) {
        KeyObservation seen = new KeyObservation(1);
        side1.forEach(row -> seen.add(Side.ONE, row));
        side2.forEach(row -> seen.add(Side.TWO, row));
        if (side1.size() != side2.size()) {
            seen.addDifference(side1.size() > side2.size() ? Difference.Kind.MISSING : Difference.Kind.EXTRA);
        } else if (!side1.isEmpty() && !side1.get(0).agrees(side2.get(0), 0)) {
            seen.addDifference(Difference.Kind.CHANGED);
        }
        return seen;
    }

    Verdict first(List<TextTuple> side1, List<TextTuple> side2) {
        return decide(null, observe(side1, side2));
    }

    /** A round, with the samples taken after the previous one and just before this one. */
    Verdict next(TimedLsnSample afterPrevious, TimedLsnSample latest, List<TextTuple> side1, List<TextTuple> side2) {
        samples.add(afterPrevious);
        return decide(latest, observe(side1, side2));
    }

    private Verdict decide(@Nullable TimedLsnSample latest, KeyObservation seen) {
        history = history.after(seen, samples.size(), rule);
        return rule.decide(seen, history, samples, latest);
    }
}

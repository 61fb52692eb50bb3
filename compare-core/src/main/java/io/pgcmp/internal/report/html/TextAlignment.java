package io.pgcmp.internal.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.difflib.DiffUtils;
import com.github.difflib.algorithm.DiffAlgorithmListener;
import com.github.difflib.patch.AbstractDelta;
import io.pgcmp.internal.text.TextTuple;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Finds the places at which two texts differ. A value can be as large as a gigabyte, so what is equal is skipped as
 * bytes, and the diff algorithm gets only a window that starts at each mismatch, and a bounded number of steps.
 * Each tuple holds one value, which is not NULL.
 */
record TextAlignment(TextTuple one, TextTuple two) {
    /** Two differences with less than this between them are shown as one. */
    private static final int MIN_EQUAL_BYTES = 8;

    /** Characters find a small edit in any text. Words reach past a large one. */
    private static final List<Granularity> FINE_TO_COARSE = List.of(
            new Granularity(Pattern.compile("(?s)."), 256, 128),
            new Granularity(Pattern.compile("(?s)[\\p{L}\\p{N}]+ ?|."), 8192, 256));

    /** The bytes of side 1's text that give way to those of side 2's. */
    record Edit(int from1, int to1, int from2, int to2) {
        boolean isEmpty() {
            return from1 == to1 && from2 == to2;
        }
    }

    private record Granularity(Pattern token, int windowBytes, int maxSteps) {
        List<String> tokens(TextTuple value, int from, int to) {
            String window = value.piece(0, from, from + Math.min(windowBytes, to - from));
            return token.matcher(window).results().map(MatchResult::group).toList();
        }
    }

    private static final class TooManySteps extends RuntimeException {
        private static final long serialVersionUID = 1;

        TooManySteps() {
            super(null, null, false, false);
        }
    }

    private record StepLimit(int maxSteps) implements DiffAlgorithmListener {
        @Override
        public void diffStep(int step, int steps) {
            if (step > maxSteps) {
                throw new TooManySteps();
            }
        }

        @Override
        public void diffStart() {}

        @Override
        public void diffEnd() {}
    }

    /** The differences between two lists; empty if there are more than so many. Time and memory grow with its square. */
    static <T> Optional<List<AbstractDelta<T>>> deltas(List<T> one, List<T> two, int maxSteps) {
        try {
            return Optional.of(DiffUtils.diff(one, two, new StepLimit(maxSteps)).getDeltas());
        } catch (TooManySteps e) {
            return Optional.empty();
        }
    }

    /** The first so many edits, in order. If the texts differ after them, one more covers all that is left. */
    List<Edit> edits(int max) {
        List<Edit> edits = new ArrayList<>();
        Edit rest = trimmed(new Edit(0, one.length(0), 0, two.length(0)));
        while (!rest.isEmpty()) {
            Edit first = edits.size() < max ? firstEdit(rest) : rest;
            edits.add(trimmed(first));
            rest = trimmed(new Edit(first.to1, rest.to1, first.to2, rest.to2));
        }
        return edits;
    }

    /** From the mismatch to where the texts agree again; all of the rest if no such place is in reach. */
    private Edit firstEdit(Edit rest) {
        if (Math.min(rest.to1 - rest.from1, rest.to2 - rest.from2) < MIN_EQUAL_BYTES) {
            return rest;
        }
        for (Granularity granularity : FINE_TO_COARSE) {
            List<String> tokens1 = granularity.tokens(one, rest.from1, rest.to1);
            List<String> tokens2 = granularity.tokens(two, rest.from2, rest.to2);
            List<AbstractDelta<String>> deltas =
                    deltas(tokens1, tokens2, granularity.maxSteps).orElse(List.of());
            for (int i = 0; i < deltas.size(); i++) {
                int end1 = deltas.get(i).getSource().last() + 1;
                int end2 = deltas.get(i).getTarget().last() + 1;
                int next = i + 1 < deltas.size() ? deltas.get(i + 1).getSource().getPosition() : tokens1.size();
                if (bytes(tokens1.subList(end1, next)) >= MIN_EQUAL_BYTES) {
                    return new Edit(
                            rest.from1,
                            Math.min(rest.to1, rest.from1 + bytes(tokens1.subList(0, end1))),
                            rest.from2,
                            Math.min(rest.to2, rest.from2 + bytes(tokens2.subList(0, end2))));
                }
            }
        }
        return rest;
    }

    private static int bytes(List<String> tokens) {
        return String.join("", tokens).getBytes(UTF_8).length;
    }

    /** Without the whole characters that both sides begin and end with. */
    private Edit trimmed(Edit edit) {
        byte[] bytes1 = one.bytes();
        byte[] bytes2 = two.bytes();
        int from1 = one.start(0) + edit.from1;
        int from2 = two.start(0) + edit.from2;
        int to1 = one.start(0) + edit.to1;
        int to2 = two.start(0) + edit.to2;
        int shorter = Math.min(to1 - from1, to2 - from2);
        int head = Arrays.mismatch(bytes1, from1, to1, bytes2, from2, to2);
        head = head < 0 ? shorter : head;
        while (head > 0 && head < shorter && continuesCharacter(bytes1[from1 + head])) {
            head--;
        }
        int tail = 0;
        while (head + tail < shorter && bytes1[to1 - 1 - tail] == bytes2[to2 - 1 - tail]) {
            tail++;
        }
        while (tail > 0 && continuesCharacter(bytes1[to1 - tail])) {
            tail--;
        }
        return new Edit(edit.from1 + head, edit.to1 - tail, edit.from2 + head, edit.to2 - tail);
    }

    private static boolean continuesCharacter(byte value) {
        return (value & 0xC0) == 0x80;
    }
}

package io.pgcmp.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.text.TextTuple;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SelectiveColumnsTest {
    @Test
    void takesTheTwoShortestColumnsThatTellTheKeysApartButNeverJustOne() {
        List<TextTuple> keys = IntStream.range(0, 600)
                .mapToObj(i -> TextTuple.of(List.of("reading " + i, "" + i, "noon", "t", i + ".5")))
                .toList();
        assertThat(SelectiveColumns.of(keys, List.of(0, 1, 2, 3, 4))).containsExactly(1, 4);
        assertThat(SelectiveColumns.of(keys, List.of(1, 2, 3))).containsExactly(1, 2, 3);
    }
}

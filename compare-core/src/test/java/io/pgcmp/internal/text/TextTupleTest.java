package io.pgcmp.internal.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TextTupleTest {
    private static final String[] VALUES = {null, "", "a", "NULL", "\\N", "\"", "'", "é😀", "a,b", "{}"};

    @Test
    void isInterchangeableWithAnyOtherList() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            List<String> one = draw(random);
            List<String> other = draw(random);
            TextTuple texts = TextTuple.of(one);
            int cut = random.nextInt(one.size() + 1);
            assertThat(one).isEqualTo(texts).hasSameHashCodeAs(texts);
            assertThat(texts.equals(TextTuple.of(other))).isEqualTo(one.equals(other));
            assertThat(texts.first(cut)).isEqualTo(one.subList(0, cut));
            assertThat(texts.after(cut)).isEqualTo(TextTuple.of(one.subList(cut, one.size())));
        }
    }

    @Test
    void picksValuesAndColumns() {
        TextTuple row = TextTuple.of(Arrays.asList("a", null, "é"));
        assertThat(row.select(new int[] {2, -1, 1, 0})).containsExactly("é", null, null, "a");
        assertThat(TextTuple.column(List.of(row, row.after(1)), 1)).containsExactly(null, "é");
        assertThatThrownBy(() -> row.first(2).get(2)).isInstanceOf(IndexOutOfBoundsException.class);
    }

    private static List<String> draw(Random random) {
        return random.ints(random.nextInt(4), 0, VALUES.length)
                .mapToObj(i -> VALUES[i])
                .toList();
    }
}

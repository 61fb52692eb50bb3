package io.pgcmp.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Pgcmp;
import io.pgcmp.internal.io.Escaping;
import io.pgcmp.internal.report.html.ValueExcerpt;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.testdata.Sides;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Long values are handled in pieces, whose ends fall inside characters. */
class LongValueTest {
    /** Thirteen bytes, so that the ends fall at every place in it. */
    private static final String UNIT = "a\"\né€\uD83D\uDE00\\";

    private static final int UNITS = TextTuple.MAX_PIECE_BYTES;
    private static final String LONG = UNIT.repeat(UNITS);

    @Test
    void theTerminalsLineCutsBetweenCharacters() {
        String start = "😀".repeat(60) + "a";
        Layout layout = new Layout(List.of("id"), List.of(), false, List.of("body"), null);
        Difference difference =
                new Difference(List.of("1"), List.of(start + "b" + start), List.of(start + "c"), List.of("body"), true);
        String context = "'..." + "😀".repeat(11) + "a";
        assertThat(DifferenceLine.of(layout, difference, false))
                .endsWith(context + "b" + "😀".repeat(27) + "...' on side 1, " + context + "c' on side 2");
    }

    @Test
    void piecesAddUpToTheValue() {
        TextTuple row = TextTuple.of(List.of("", LONG));
        String field = Escaping.row(TextTuple.of(List.of(UNIT)));

        assertThat(row.hashCode()).isEqualTo(List.of("", LONG).hashCode());
        assertThat(Escaping.row(row)
                        .equals("(\"\",\""
                                + field.substring(2, field.length() - 2).repeat(UNITS) + "\")"))
                .isTrue();
    }

    @Test
    void anExcerptCountsTheCharactersAroundIt() {
        TextTuple one = TextTuple.of(List.of(LONG + "1" + LONG));
        TextTuple two = TextTuple.of(List.of(LONG + "2"));

        assertThat(ValueExcerpt.contrast(one, two).side1().pieces())
                .containsExactly(
                        new ValueExcerpt.Omitted(7 * UNITS - 32),
                        new ValueExcerpt.Plain(UNIT.repeat(5).substring(3)),
                        new ValueExcerpt.Changed("1" + UNIT.repeat(17)),
                        new ValueExcerpt.MoreChanged(7 * (UNITS - 17)));
    }

    @Test
    void aDiffFileGivesThemBack(@TempDir Path directory) {
        Path file = directory.resolve("diff.jsonl");
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TABLE t (a text, b text, c text, d text)");
            sides.side1()
                    .execute(
                            "INSERT INTO t SELECT v, NULL, 'c', 'd' || v FROM repeat('" + UNIT + "', " + UNITS + ") v");
            Request request = Request.of(sides.side1().dsn(), sides.side2().dsn())
                    .with(Options.TABLE, "t")
                    .with(Options.FORMAT, "jsonl")
                    .with(Options.OUT, file.toString());
            Pgcmp.compareAndReport(request, Listener.NONE, OutputStream.nullOutputStream())
                    .close();
        }
        try (Result result = Examples.read(file)) {
            Difference missing = result.tables().get(0).differences().iterator().next();
            List<@Nullable String> row = Arrays.asList(LONG, null, "c", "d" + LONG);
            assertThat(row.equals(missing.row1()) && row.equals(missing.key())).isTrue();
        }
    }
}

package io.pgcmp.internal.report;

import static io.pgcmp.internal.report.Examples.ORDERS;
import static io.pgcmp.internal.report.Examples.changed;
import static io.pgcmp.internal.report.Examples.extra;
import static io.pgcmp.internal.report.Examples.missing;
import static io.pgcmp.internal.report.Examples.orders;
import static io.pgcmp.internal.report.Examples.result;
import static io.pgcmp.internal.report.Examples.row;
import static io.pgcmp.internal.report.Examples.table;
import static io.pgcmp.internal.report.Examples.text;
import static io.pgcmp.internal.report.Examples.varied;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.io.Escaping;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.util.List;
import org.junit.jupiter.api.Test;

class TextDiffTest {
    @Test
    void saysMatchOnlyOfAMatch() {
        assertThat(text(result(orders(), table("public.same", ORDERS, List.of())), false))
                .isEqualTo("match\n");
        assertThat(text(result(orders(missing(1).unsettled())), false)).isEqualTo("# unsettled: 1 (new,5.00) NULL\n");
        assertThat(text(result(TableResult.absent("public.t", Side.ONE)), false))
                .isEqualTo("# schema: the table does not exist on side 1\n");
    }

    @Test
    void listsUnsettledRowsAfterTheConfirmed() {
        assertThat(text(result(orders(extra(41).unsettled(), changed(42), missing(43))), false))
                .isEqualTo("""
                        42 (paid,19.90) (new,19.90)
                        43 (new,5.00) NULL
                        # unsettled: 41 NULL (,"")
                        """);
    }

    @Test
    void namesEachOfSeveralTablesThatDoNotMatch() {
        assertThat(text(varied(), true)).isEqualTo("""
                # public.gone
                # schema: the table does not exist on side 2
                # public.locked
                # error: could not lock
                # error: hint: Try again.
                # public.log
                () (...) NULL
                () NULL (...)
                # public.orders
                42 (...) (...)
                43 (...) NULL
                45 NULL (...)
                # unsettled: 44 (...) NULL
                """);
    }

    @Test
    void escapesWhatATerminalWouldObey() {
        assertThat(Escaping.printable("a\\n\n\r\t\u001b[2J\u007f\u009b\u2028\u202e\u2066é😀"))
                .isEqualTo("a\\\\n\\n\\r\\t\\x1B[2J\\x7F\\u009B\\u2028\\u202E\\u2066é😀");
        assertThat(Escaping.row(row("a\nb", "a\\nb", "\u0001", "say \"hi\"", "NULL", null)))
                .isEqualTo("(\"a\\nb\",\"a\\\\nb\",\\x01,\"say \"\"hi\"\"\",NULL,)");
        assertThat(text(result(TableResult.absent("public.\"a\nmatch\"", Side.TWO), orders()), false))
                .startsWith("# public.\"a\\nmatch\"\n");
    }

    @Test
    void onlyAnIntegerKeyIsBare() {
        Layout named = new Layout(List.of("name"), List.of(), false, List.of(), null);
        assertThat(Escaping.key(ORDERS, keyed("-7"))).isEqualTo("-7");
        assertThat(Escaping.key(ORDERS, keyed(null))).isEqualTo("()");
        assertThat(Escaping.key(named, keyed("# 7"))).isEqualTo("(\"# 7\")");
    }

    private static Difference keyed(String key) {
        return new Difference(row(key), row(), null, List.of(), true);
    }
}

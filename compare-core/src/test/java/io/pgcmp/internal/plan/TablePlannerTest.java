package io.pgcmp.internal.plan;

import static io.pgcmp.internal.plan.Catalogs.SERVERS;
import static io.pgcmp.internal.plan.Catalogs.plan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.internal.catalog.Collation;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Note;
import io.pgcmp.model.Side;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class TablePlannerTest {
    private static final String TABLE = "id int4, a text, b bool";

    @Test
    void columnsAreMatchedByName() {
        TablePlan plan = plan(SERVERS, TABLE, "id int8, own text, b bool");
        assertThat(plan.layout().columns()).containsExactly("b");
        assertThat(plan.findings())
                .extracting(Finding::detail)
                .containsExactly("column \"a\" does not exist on side 2");
        assertThat(plan.notes())
                .extracting(Note::text)
                .containsExactly(
                        "column \"own\" exists only on side 2",
                        "the type of column \"id\" is int4 on side 1 and int8 on side 2");
    }

    @Test
    void theKeyIsComparedUnlessItIsExcluded() {
        assertThat(plan(SERVERS, TABLE, TABLE, "--columns", "B").columns())
                .map(ColumnPlan::name)
                .containsExactly("id", "b");
        assertThat(plan(SERVERS, TABLE, TABLE, "--exclude-columns", "id")
                        .layout()
                        .keyless())
                .isTrue();
        assertThatThrownBy(() -> plan(SERVERS, TABLE, TABLE, "--key", "a", "--exclude-columns", "a"))
                .hasMessageContaining("both asked for and excluded");
    }

    @Test
    void keyRangesNeedTheSameOrderOnBothSides() {
        assertThat(plan(SERVERS, "id int4", "id int8").ordered()).isTrue();
        assertThat(plan(SERVERS, "id int4", "id text").ordered()).isFalse();
        assertThat(plan(SERVERS, "id int4", "own int4, id int4").ordered()).isFalse();

        Collation english = new Collation("glibc", "en_US", "en_US", "2.27", false);
        assertThat(english.ordersLike(english)).isTrue();
        assertThat(english.ordersLike(new Collation("glibc", "en_US", "en_US", "2.28", false)))
                .isFalse();
    }

    @Test
    void aKeyIsNotUniqueIfItsConversionCanJoinTwoValues() {
        assertThat(plan(SERVERS, "id time", "id time").unique()).isTrue();
        assertThat(plan(SERVERS, "id macaddr", "id macaddr8").unique()).isFalse();
    }

    @Test
    void serversThatHashDifferentlyUseNoHashOfTheirOwn() {
        TablePlan alike = plan(TABLE, true);
        TablePlan unlike = plan(TABLE, false);
        assertThat(RowHashes.fresh(alike).row(alike, Side.ONE)).contains("extended(");
        assertThat(RowHashes.fresh(unlike).row(unlike, Side.ONE)).doesNotContain("extended(");
    }

    @Test
    void onlyKeysThatTheTypeAcceptsAreSoughtThroughTheIndex() {
        List<String> none = Arrays.asList((String) null);
        assertThat(new KeySearch(plan(SERVERS, "id text", "id int4"), Side.TWO)
                        .searches(List.of(List.of("7"), List.of("seven"), none), "id", ""))
                .map(KeySearch.Search::sql)
                .satisfiesExactly(
                        byIndex -> assertThat(byIndex).contains("'{\"7\"}'").doesNotContain("extended("),
                        byScan -> assertThat(byScan).contains("'{\"seven\",NULL}'", "extended("));
    }
}

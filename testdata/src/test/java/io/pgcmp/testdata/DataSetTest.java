package io.pgcmp.testdata;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataSetTest {
    @ParameterizedTest
    @CsvSource({
        "NARROW, BIGINT, 0.01, 8, 1, 1",
        "NARROW, COMPOSITE, 1, 800, 100, 100",
        "NARROW, UUID, 0, 0, 0, 0",
        "TYPICAL, UUID, 0.1, 80, 10, 10",
        "WIDE, TEXT, 0.001, 1, 0, 0"
    })
    void plantsExactlyWhatItSays(Shape shape, Key key, double fraction, int changed, int missing, int extra) {
        DataSet data = DataSet.of(shape, 1000).withKey(key);
        try (Sides sides = Sides.create()) {
            data.load(sides);
            Drift planted = data.plantFraction(sides.side2(), fraction);

            Map<String, String> rows1 = read(sides.side1(), key);
            Map<String, String> rows2 = read(sides.side2(), key);
            long common = rows1.keySet().stream().filter(rows2::containsKey).count();
            long equal =
                    rows1.entrySet().stream().filter(rows2.entrySet()::contains).count();
            assertThat(rows1).hasSize(1000);
            assertThat(new Drift(common - equal, rows1.size() - common, rows2.size() - common))
                    .isEqualTo(planted)
                    .isEqualTo(new Drift(changed, missing, extra));
        }
    }

    private static Map<String, String> read(Database database, Key key) {
        return database.rows("SELECT ROW(" + key.names + "), t FROM t").stream()
                .collect(toMap(row -> row.get(0), row -> row.get(1)));
    }
}

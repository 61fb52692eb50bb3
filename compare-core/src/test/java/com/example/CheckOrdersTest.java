package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CheckOrdersTest {
    private static final Path PAGE = Path.of("../docs/library.md");

    @Test
    void theExamplePrintsWhatTheManualSays() {
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TABLE orders (id int PRIMARY KEY, status text)");
            sides.side1().execute("INSERT INTO orders VALUES (42, 'paid'), (43, 'new')");
            sides.side2().execute("INSERT INTO orders VALUES (42, 'new')");
            StringWriter out = new StringWriter();
            assertThat(CheckOrders.check(sides.side1().dsn(), sides.side2().dsn(), new PrintWriter(out)))
                    .isFalse();
            assertThat(PAGE).content().contains("```text\n" + out + "```");
        }
    }

    @Test
    void theManualShowsTheExampleWhichUsesOnlyTheApi() throws IOException {
        String source = Files.readString(Path.of("src/test/java/com/example/CheckOrders.java"));
        assertThat(PAGE).content().contains("```java\n" + source + "```");
        assertThat(source).doesNotContainPattern("io\\.pgcmp\\.(?!Pgcmp;|model\\.)");
    }

    /** A program that was written from the manual of 0.1.0 must go on compiling and running. */
    @Test
    void theExampleIsTheReleasedText() {
        assertThat(Path.of("src/test/java/com/example/CheckOrders.java"))
                .hasSameTextualContentAs(Path.of("src/test/resources/CheckOrders-0.1.0.txt"));
    }
}

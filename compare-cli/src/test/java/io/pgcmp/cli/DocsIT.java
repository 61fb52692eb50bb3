package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the manual's {@code sh} blocks that call pgcmp. Each page has a drifted shop and a directory of its own, and its
 * blocks run in order. A block that cannot be run is fenced as {@code console}.
 */
class DocsIT {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```sh\n(.*?)^```");
    private static final Pattern CALL = Pattern.compile("(?m)^(bin/)?pgcmp ");

    /** Keeps count of failures, which a later command or a pipe would hide. */
    private static final String PRELUDE = """
            pgcmp() {
                command pgcmp "$@"
                code=$?
                case $code in 0 | 1 | 3) ;; *) echo "exit $code: pgcmp $*" >>failed ;; esac
                return $code
            }
            """;

    private static Installed installed;

    @BeforeAll
    static void install(@TempDir Path directory) throws IOException {
        installed = Installed.in(directory);
    }

    static List<Path> pages() throws IOException {
        List<Path> pages = new ArrayList<>();
        try (Stream<Path> docs = Files.list(Path.of("../docs"))) {
            for (Path page : Stream.concat(Stream.of(Path.of("../README.md")), docs.sorted())
                    .toList()) {
                if (page.toString().endsWith(".md") && !blocks(page).isEmpty()) {
                    pages.add(page);
                }
            }
        }
        return pages;
    }

    @ParameterizedTest
    @MethodSource("pages")
    void noCommandFails(Path page, @TempDir Path directory) throws IOException {
        Path failed = Files.createFile(directory.resolve("failed"));
        try (Sides sides = Sides.create()) {
            fillShop(sides);
            for (String block : blocks(page)) {
                String script = CALL.matcher(block)
                        .replaceAll("pgcmp ")
                        .replace("postgresql://a/shop", sides.side1().dsn())
                        .replace("postgresql://b/shop", sides.side2().dsn());
                Outcome outcome = installed.shell(directory, sides).run(PRELUDE + script);
                assertThat(failed).as("%s: %s", page, outcome.err()).content().isEmpty();
                assertThat(outcome.exit())
                        .as("%s: %s%s", page, block, outcome.err())
                        .isIn(0, 1, 3);
            }
        }
    }

    private static List<String> blocks(Path page) throws IOException {
        return BLOCK.matcher(Files.readString(page))
                .results()
                .map(block -> block.group(1))
                .filter(block -> CALL.matcher(block).find())
                .toList();
    }

    private static void fillShop(Sides sides) {
        sides.both("""
                CREATE TABLE customers (id int PRIMARY KEY, name text, email text NOT NULL UNIQUE);
                CREATE TABLE products (sku text PRIMARY KEY, name text, price numeric(8, 2));
                CREATE TABLE orders (id bigint PRIMARY KEY, customer_id int REFERENCES customers, status text,
                    total numeric(8, 2), created_at timestamptz, updated_at timestamptz);
                CREATE TABLE order_lines (order_id bigint, line int, sku text, quantity int, PRIMARY KEY (order_id, line));
                CREATE TABLE audit_log (at timestamptz, entry text);
                CREATE SEQUENCE invoice_number;
                INSERT INTO customers SELECT n, 'Customer ' || n, n || '@example.com' FROM generate_series(1, 20) n;
                INSERT INTO products VALUES ('P-1', 'Mug', 4.90);
                INSERT INTO orders SELECT n, n % 20 + 1, 'paid', n, '2024-06-01Z', '2024-06-02Z' FROM generate_series(1, 100) n;
                INSERT INTO order_lines SELECT id, 1, 'P-1', 2 FROM orders;
                INSERT INTO audit_log VALUES ('2024-06-01Z', 'opened')
                """);
        sides.side1().execute("CREATE PUBLICATION shop_pub FOR ALL TABLES");
        sides.subscribeWith("copy_data = false", "shop_pub");
        sides.side2().execute("""
                ALTER SUBSCRIPTION sub RENAME TO shop_sub;
                CREATE TABLE orders_copy (LIKE orders INCLUDING ALL);
                INSERT INTO orders_copy TABLE orders;
                UPDATE orders SET status = 'new' WHERE id = 42;
                UPDATE orders SET id = 999 WHERE id = 43
                """);
    }
}

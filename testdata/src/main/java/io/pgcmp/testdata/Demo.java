package io.pgcmp.testdata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What {@code bin/demo} runs: a small shop and its logical replica drift apart, pgcmp finds where, and a cut-over goes from no-go to go. */
public final class Demo {
    private static final int DIFFERENT = 1;
    private static final Pattern REMEDY = Pattern.compile(" *remedy:? +(.*)");

    private static volatile boolean exiting;

    private Demo() {}

    /** The arguments are the pgcmp launcher and the directory for the two HTML pages. */
    public static void main(String[] arguments) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> exiting = true));
        try {
            run(Path.of(arguments[0]), Path.of(arguments[1]));
        } catch (IllegalStateException e) {
            // After Ctrl-C the servers vanish under whatever step was running, which is no news.
            Unchecked.run(() -> Thread.sleep(200));
            if (!exiting) {
                System.err.println("demo: error: " + e.getMessage());
                System.exit(2);
            }
        }
    }

    private static void run(Path pgcmp, Path pages) {
        Path page = pages.resolve("demo.html");
        Path signOff = pages.resolve("demo-cutover.html");
        step("Starting two throw-away PostgreSQL servers");
        try (Server publisher = Server.start();
                Server subscriber = Server.start()) {
            step("Filling a shop on side 1, and subscribing side 2 to it");
            Sides sides = shop(publisher, subscriber);

            step("Planting drift on side 2");
            System.out.print(script("drift"));
            sides.side2().execute(script("drift"));

            pgcmp(sides, pgcmp, DIFFERENT, "--schema", "public", "--html", page.toString());

            step("The diff file: key, row on side 1, row on side 2");
            System.out.print(Unchecked.get(() -> Files.readString(Workspace.ROOT.resolve("pgcmp.out"))));

            cutOver(sides, pgcmp, signOff);
        }
        step("The servers are gone. The two pages are yours to open:\n" + page.toUri() + "\n" + signOff.toUri());
    }

    private static Sides shop(Server publisher, Server subscriber) {
        Sides sides = new Sides(publisher.database("shop"), subscriber.database("shop"));
        List.of(publisher, subscriber)
                .forEach(server -> server.database("postgres").execute("CREATE DATABASE shop"));
        sides.both(script("schema"));
        sides.side1().execute(script("rows") + "CREATE PUBLICATION shop FOR ALL TABLES");
        sides.subscribe("shop");
        sides.both("ANALYZE");
        return sides;
    }

    private static void cutOver(Sides sides, Path pgcmp, Path signOff) {
        step("Side 1 gains an index and draws from a sequence. Replication carries neither");
        sides.both("CREATE SEQUENCE invoice_number");
        sides.side1()
                .execute(
                        "CREATE INDEX orders_customer ON orders (customer_id); SELECT setval('invoice_number', 49000)");

        String[] cutover = {"cutover", "--subscription", "sub", "--html", signOff.toString()};
        List<String> remedies = pgcmp(sides, pgcmp, DIFFERENT, cutover).stream()
                .map(REMEDY::matcher)
                .filter(Matcher::matches)
                .map(line -> line.group(1))
                .distinct()
                .toList();
        for (String remedy : remedies) {
            if (remedy.startsWith("pgcmp ")) {
                pgcmp(sides, pgcmp, 0, (remedy.substring("pgcmp ".length()) + " --quiet").split(" ", -1));
            } else {
                step("On side 2: " + remedy);
                sides.side2().execute(remedy);
            }
        }
        pgcmp(sides, pgcmp, 0, cutover);
    }

    /** Shows the command and its output, and returns the lines of that. */
    private static List<String> pgcmp(Sides sides, Path launcher, int expectedExit, String... arguments) {
        step("pgcmp " + String.join(" ", arguments));
        List<String> command = new ArrayList<>(List.of(launcher.toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = Programs.withoutLibpqVariables(new ProcessBuilder(command))
                .directory(Workspace.ROOT.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment()
                .putAll(Map.of(
                        "PGCMP_DSN1",
                        sides.side1().dsn(),
                        "PGCMP_DSN2",
                        sides.side2().dsn()));
        Process process = Unchecked.get(builder::start);
        String output = Unchecked.get(() -> new String(process.getInputStream().readAllBytes(), UTF_8));
        System.out.print(output);
        int exit = Unchecked.get(process::waitFor);
        if (exit != expectedExit) {
            throw new IllegalStateException("pgcmp should have exited with " + expectedExit + ", not " + exit);
        }
        return output.lines().toList();
    }

    private static String script(String name) {
        return Unchecked.get(() -> {
            try (InputStream text = requireNonNull(Demo.class.getResourceAsStream("shop-" + name + ".sql"))) {
                return new String(text.readAllBytes(), UTF_8);
            }
        });
    }

    private static void step(String title) {
        System.out.println("\n== " + title);
    }
}

package io.pgcmp.testdata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What {@code bin/demo} runs: a small shop and its logical replica drift apart, and pgcmp finds where. */
public final class Demo {
    private static final int DIFFERENT = 1;

    private static volatile boolean exiting;

    private Demo() {}

    /** The arguments are the pgcmp launcher and the HTML page to write. */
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

    private static void run(Path pgcmp, Path page) {
        step("Starting two throw-away PostgreSQL servers");
        try (Server publisher = Server.start();
                Server subscriber = Server.start()) {
            step("Filling a shop on side 1, and subscribing side 2 to it");
            Sides sides = shop(publisher, subscriber);

            step("Planting drift on side 2");
            System.out.print(script("drift"));
            sides.side2().execute(script("drift"));

            Path diffFile = Workspace.ROOT.resolve("pgcmp.out");
            compare(sides, pgcmp, page, diffFile);

            step("The diff file: key, row on side 1, row on side 2");
            System.out.print(Unchecked.get(() -> Files.readString(diffFile)));
        }
        step("The servers are gone. The report is yours to open: " + page.toUri());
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

    private static void compare(Sides sides, Path pgcmp, Path page, Path diffFile) {
        List<String> command = List.of(
                pgcmp.toString(),
                "--dsn1",
                sides.side1().dsn(),
                "--dsn2",
                sides.side2().dsn(),
                "--schema",
                "public",
                "--html",
                page.toString(),
                "--out",
                diffFile.toString());
        step(String.join(" ", command));
        int exit = Unchecked.get(() -> Programs.withoutLibpqVariables(new ProcessBuilder(command))
                .inheritIO()
                .start()
                .waitFor());
        if (exit != DIFFERENT) {
            throw new IllegalStateException("pgcmp should have found the drift and exited with 1, not " + exit);
        }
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

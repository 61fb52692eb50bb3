package io.pgcmp.model;

import io.pgcmp.internal.text.NameList;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.Units;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Every option of a comparison. */
public final class Options {
    public static final Option<String> DSN1 =
            text("--dsn1 DSN", "Side 1, the reference: a URI, a key=value string or a JDBC URL. Default: $PGCMP_DSN1.");
    public static final Option<String> DSN2 = text("--dsn2 DSN", "Side 2, the one under test. Default: $PGCMP_DSN2.");

    public static final Option<NamePattern> TABLE =
            pattern("-t --table PATTERN", "Compare the tables that match this psql pattern.");
    public static final Option<NamePattern> EXCLUDE_TABLE =
            pattern("-T --exclude-table PATTERN", "Leave out the tables that match.");
    public static final Option<NamePattern> SCHEMA =
            pattern("-n --schema PATTERN", "Compare every table of the schemas that match.");
    public static final Option<Boolean> ALL = Option.flag("--all", "Compare every table of the database.");
    public static final Option<List<String>> PUBLICATION =
            names("--publication NAMES", "Compare the tables, columns and rows that these publications send.");
    public static final Option<List<String>> SUBSCRIPTION =
            names("--subscription NAMES", "Compare what these subscriptions of side 2 receive.");
    public static final Option<NamePattern> TABLE2 =
            Option.of("--table2 NAME", NamePattern::parse, "The table's name on side 2, where it differs.");
    public static final Option<Rename> MAP = Option.of(
                    "--map OLD=NEW",
                    Rename::parse,
                    "Side 2's name for a schema (public=shop), a table (public.a=shop.b) or a column (public.a.user_id=userid).")
            .repeated();
    public static final Option<List<String>> COLUMNS =
            names("--columns NAMES", "Compare only the key and these columns.");
    public static final Option<List<String>> EXCLUDE_COLUMNS =
            names("--exclude-columns NAMES", "Leave out these columns.");
    public static final Option<List<String>> KEY = names(
            "--key NAMES",
            "The columns that identify a row. Default: side 1's primary key, replica identity or NOT NULL unique index.");
    public static final Option<String> FILTER =
            Option.of("--filter SQL", Sql::condition, "Compare the rows that pass this condition on either side.");
    public static final Option<Boolean> IGNORE_EXTRA = Option.flag(
            "--ignore-extra", "Take rows that only side 2 has for its own, as where several publishers feed it.");
    public static final Option<String> TIMEZONE =
            text("--timezone ZONE", "The zone in which side 2 read timestamp values into timestamptz.");
    public static final Option<Boolean> SEQUENCES =
            Option.flag("--sequences", "Also report sequences that are behind on side 2.");
    public static final Option<Boolean> LARGE_OBJECTS = Option.flag("--large-objects", "Also compare large objects.");
    public static final Option<Boolean> DEFINITIONS =
            Option.flag("--definitions", "Also compare definitions, as the command schema does.");
    public static final Option<List<Finding.ObjectKind>> IGNORE = Option.of(
                    "--ignore KINDS", Options::kinds, "Leave out these kinds of object, such as comment,owner,grant.")
            .repeated();
    public static final Option<Boolean> AS_IS =
            Option.flag("--as-is", "Ignore replication: compare the two snapshots as they are.");

    public static final Option<Method> METHOD = Option.of(
                    "--method METHOD", Option.choice(Method.values()), "auto, digest or blocks.")
            .orElse("auto");
    public static final Option<Integer> JOBS = Option.of(
            "-j --jobs N",
            Option.between(1, 256),
            "The most processes that work at once on each server. Default: a quarter of max_parallel_workers, from 2 to 8.");
    public static final Option<Integer> MIN_JOBS = Option.of(
                    "--min-jobs N", Option.between(1, 256), "The fewest that work at once while the servers are busy.")
            .orElse("1");
    public static final Option<Long> MEM = Option.of(
                    "--mem SIZE", text -> within(Units.bytes(text), 1L << 30), "The most memory that one block takes.")
            .orElse("32MB");
    public static final Option<Integer> ROWS = Option.of(
                    "--rows N", Option.between(1, 100_000_000), "The most rows that one block holds.")
            .orElse("200000");
    public static final Option<Duration> SETTLE = Option.of(
                    "--settle DURATION",
                    Units::duration,
                    "How long rows that replication may still be carrying are re-checked.")
            .orElse("1min");
    public static final Option<Path> STATE = path("--state DIR", "Keep progress in this directory.");
    public static final Option<Boolean> RESUME = Option.flag("--resume", "Go on from the progress in --state.");
    public static final Option<Duration> MAX_TIME = duration(
            "--max-time DURATION",
            "With --state: compare the slices that were compared longest ago, and stop after this long.");
    public static final Option<Duration> MAX_AGE = Option.of(
            "--max-age DURATION",
            text -> Duration.ofMillis(within(Units.duration(text).toMillis(), Long.MAX_VALUE)),
            "With --state: a slice that was equal this recently still counts as equal.");
    public static final Option<Duration> MAX_SNAPSHOT = duration(
                    "--max-snapshot DURATION",
                    "Cut tables into slices that should each take no longer. Applies with --state, or when given.")
            .orElse("15min");
    public static final Option<Shard> SHARD = Option.of(
                    "--shard I/N", Shard::parse, "Compare part I, counted from 0, of N.")
            .orElse("0/1");
    public static final Option<Long> MAX_RATE = Option.of(
            "--max-rate RATE",
            text -> within(Units.rate(text), 1L << 40),
            "Read no faster than this from each server, such as 50MB/s.");
    public static final Option<Long> MAX_LAG =
            Option.of("--max-lag SIZE", Units::bytes, "Wait while side 2 is more WAL than this behind.");
    public static final Option<Integer> MAX_ACTIVE = Option.of(
            "--max-active N",
            Option.between(0, 1_000_000),
            "Wait while a server has more busy backends than this, pgcmp's aside.");
    public static final Option<Long> MAX_SLOT_WAL = Option.of(
                    "--max-slot-wal SIZE",
                    text -> within(Units.bytes(text), 1L << 50),
                    "Give up a slot that keeps more WAL than this, and compare everything again.")
            .orElse("4GB");
    public static final Option<Duration> LOCK_TIMEOUT = duration(
                    "--lock-timeout DURATION", "How long to wait for a table that someone else has locked.")
            .orElse("30s");
    public static final Option<Duration> NET_TIMEOUT = duration(
                    "--net-timeout DURATION", "How long a connection may stay silent while its backend is not working.")
            .orElse("20s");

    public static final Option<Path> OUT =
            path("-o --out FILE", "The diff file; - is standard output.").orElse("pgcmp.out");
    public static final Option<Format> FORMAT = Option.of(
                    "--format FORMAT", Option.choice(Format.values()), "The diff file's form: text or jsonl.")
            .orElse("text");
    public static final Option<Boolean> KEYS_ONLY = Option.flag("--keys-only", "Leave values out of every output.");
    public static final Option<Path> SUMMARY = path("--summary FILE", "Write a JSON summary.");
    public static final Option<Path> HTML = path("--html FILE", "Write a report page.");
    public static final Option<Path> METRICS = path("--metrics FILE", "Write a Prometheus text file.");
    public static final Option<Path> FROM =
            path("--from FILE", "Look only at the rows that this jsonl diff file lists.");
    public static final Option<Boolean> EXPLAIN = Option.flag("--explain", "Print the plan and its SQL; read no rows.");

    public static final Option<Boolean> REHEARSE =
            Option.flag("--rehearse", "Make only the checks that need no write freeze; read no rows.");
    public static final Option<Duration> TIMEOUT = duration(
            "--timeout DURATION",
            "Give up after this long, as not proven. Default: wait a minute for side 2, and read rows without a limit.");

    public static final List<Option<?>> CONNECTION = List.of(DSN1, DSN2);

    /** What is compared. Runs that agree on these can be resumed from, or merged with, each other. */
    public static final List<Option<?>> SELECTION = List.of(
            TABLE,
            EXCLUDE_TABLE,
            SCHEMA,
            ALL,
            PUBLICATION,
            SUBSCRIPTION,
            TABLE2,
            MAP,
            COLUMNS,
            EXCLUDE_COLUMNS,
            KEY,
            FILTER,
            IGNORE_EXTRA,
            TIMEZONE,
            SEQUENCES,
            LARGE_OBJECTS,
            AS_IS);

    /** What a comparison or an audit takes to compare definitions too. */
    public static final List<Option<?>> WITH_DEFINITIONS = List.of(DEFINITIONS, IGNORE);

    /** How the work is done. */
    public static final List<Option<?>> WORK = List.of(
            METHOD,
            JOBS,
            MIN_JOBS,
            MEM,
            ROWS,
            SETTLE,
            STATE,
            RESUME,
            MAX_TIME,
            MAX_AGE,
            MAX_SNAPSHOT,
            SHARD,
            MAX_RATE,
            MAX_LAG,
            MAX_ACTIVE,
            LOCK_TIMEOUT,
            NET_TIMEOUT);

    /** What {@code cutover} takes of these lists, and its own. It checks the whole database, so it refuses the rest. */
    public static final List<Option<?>> CUTOVER = List.of(
            SUBSCRIPTION,
            REHEARSE,
            path(
                    "--state DIR",
                    "Take the proof of the watch that runs on this directory, in place of reading every row."),
            TIMEOUT,
            EXCLUDE_TABLE,
            IGNORE,
            TIMEZONE,
            METHOD,
            JOBS,
            MEM,
            ROWS,
            MAX_RATE,
            LOCK_TIMEOUT,
            NET_TIMEOUT);

    public static final List<Option<?>> OUTPUT = List.of(OUT, FORMAT, KEYS_ONLY, SUMMARY, HTML, METRICS);

    /** Those that {@link Request#forTables} can set for some tables only. */
    public static final List<Option<?>> PER_TABLE =
            List.of(TABLE2, COLUMNS, EXCLUDE_COLUMNS, KEY, FILTER, IGNORE_EXTRA, TIMEZONE, METHOD, MEM, ROWS, SETTLE);

    /** What {@code watch} refuses. No stream shows sequences or large objects, and its proof is whole and unsaved. */
    public static final List<Option<?>> NOT_WATCHED =
            List.of(SEQUENCES, LARGE_OBJECTS, RESUME, SHARD, MAX_TIME, DEFINITIONS, FROM);

    private Options() {}

    private static Option<String> text(String usage, String help) {
        return Option.of(usage, String::strip, help);
    }

    private static Option<Path> path(String usage, String help) {
        return Option.of(usage, Path::of, help);
    }

    private static Option<NamePattern> pattern(String usage, String help) {
        return Option.of(usage, NamePattern::parse, help).repeated();
    }

    private static Option<List<String>> names(String usage, String help) {
        return Option.of(usage, NameList::split, help).repeated();
    }

    private static List<Finding.ObjectKind> kinds(String text) {
        return NameList.split(text).stream()
                .map(Option.choice(Finding.ObjectKind.values()))
                .toList();
    }

    private static Option<Duration> duration(String usage, String help) {
        return Option.of(
                usage, text -> Duration.ofMillis(within(Units.duration(text).toMillis(), 1L << 30)), help);
    }

    private static long within(long value, long max) {
        if (value <= 0 || value > max) {
            throw new IllegalArgumentException(value <= 0 ? "the value must be above zero" : "the value is too large");
        }
        return value;
    }
}

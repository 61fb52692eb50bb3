package io.pgcmp.bench;

import java.util.Locale;
import java.util.function.Consumer;

/** The suites, in the order in which they run. */
@SuppressWarnings("ImmutableEnumChecker")
enum Suite {
    SHAPES(SpeedSuites::shapes),
    KEYS(SpeedSuites::keys),
    DENSITY(SpeedSuites::density),
    BLOCKS(SpeedSuites::blocks),
    LINK(SpeedSuites::link),
    SMALL(SpeedSuites::small),
    SCALING(SpeedSuites::scaling),
    TABLES(SpeedSuites::tables),
    SCHEMA(SchemaSuite::run),
    LAYOUTS(SpeedSuites::layouts),
    WORKERS(LoadSuites::workers),
    BUFFERS(LoadSuites::buffers),
    DISK(DiskSuite::run),
    LIVE(LoadSuites::live),
    PGBENCH(LoadSuites::pgbench),
    LAST_CHECK(WatchSuites::lastCheck),
    WATCH(WatchSuites::following),
    WATCH_HOUR(WatchSuites::hour),
    REPAIR(RepairSuite::run),
    CUTOVER(CutoverSuite::run),
    MEMORY(MemorySuite::run),
    CAUSES(CauseSuite::run),
    STATE(FeatureSuites::state),
    BUDGET(BudgetSuite::run),
    REPORTS(FeatureSuites::reports);

    private final Consumer<Bench> races;

    Suite(Consumer<Bench> races) {
        this.races = races;
    }

    void run(Bench bench) {
        System.out.println("\n## " + this);
        races.accept(bench);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

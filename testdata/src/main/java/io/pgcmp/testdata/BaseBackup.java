package io.pgcmp.testdata;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Set;

/** Copies a running server for a standby. The embedded binaries have no pg_basebackup. */
final class BaseBackup {
    private static final Set<String> LEFT_EMPTY = Set.of("pg_wal", "pg_replslot", "pg_dynshmem", "pg_stat_tmp");

    private BaseBackup() {}

    /** Copies the data, then runs {@code start} while a temporary slot keeps the WAL that the copy must stream. */
    static void take(Server primary, Path target, Runnable start) {
        boolean renamed = primary.majorVersion() >= 15;
        Unchecked.run(() -> {
            try (Connection connection = primary.database("postgres").connect();
                    Statement statement = connection.createStatement()) {
                statement.execute(
                        "SELECT pg_create_physical_replication_slot('backup' || pg_backend_pid(), true, true)");
                statement.execute(
                        renamed ? "SELECT pg_backup_start('', true)" : "SELECT pg_start_backup('', true, false)");
                copy(primary.dataDirectory(), target);
                try (ResultSet label = statement.executeQuery("SELECT labelfile FROM "
                        + (renamed ? "pg_backup_stop(false)" : "pg_stop_backup(false, false)"))) {
                    label.next();
                    Account.own(Files.writeString(target.resolve("backup_label"), label.getString(1)));
                }
                Files.delete(target.resolve("postmaster.pid"));
                start.run();
            }
        });
    }

    private static void copy(Path source, Path target) throws IOException {
        try {
            Account.own(Files.copy(source, target));
        } catch (NoSuchFileException e) {
            return; // Dropped meanwhile, as the WAL will tell the standby.
        }
        File[] children = source.toFile().listFiles();
        if (children != null && !LEFT_EMPTY.contains(source.toFile().getName())) {
            for (File child : children) {
                copy(child.toPath(), target.resolve(child.getName()));
            }
        }
    }
}

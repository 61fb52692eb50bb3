package io.pgcmp.testdata;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/** The account that servers run under: the current one, or {@code nobody} for root, whom PostgreSQL refuses. */
final class Account {
    private static final boolean ROOT = Programs.run(List.of("id", "-u")).equals("0");
    private static final String NAME = ROOT ? "nobody" : Programs.run(List.of("id", "-u"));

    static final int USER = ROOT ? Integer.parseInt(Programs.run(List.of("id", "-u", NAME))) : Integer.parseInt(NAME);
    static final int GROUP = Integer.parseInt(Programs.run(ROOT ? List.of("id", "-g", NAME) : List.of("id", "-g")));

    private Account() {}

    /** The command that runs {@code command} under this account. */
    static List<String> running(List<String> command) {
        if (!ROOT) {
            return command;
        }
        return Stream.concat(
                        Stream.of("setpriv", "--reuid=" + USER, "--regid=" + GROUP, "--clear-groups"), command.stream())
                .toList();
    }

    /** Makes a file or directory this account's alone, as PostgreSQL demands of data directories and keys. */
    static Path own(Path path) {
        Unchecked.run(() -> {
            String mode = Files.isDirectory(path) ? "rwx------" : "rw-------";
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
            Files.setAttribute(path, "unix:uid", USER);
        });
        return path;
    }
}

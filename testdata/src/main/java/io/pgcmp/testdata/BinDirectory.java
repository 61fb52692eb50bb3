package io.pgcmp.testdata;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** PostgreSQL's programs in a directory of this machine. */
record BinDirectory(Path path) implements Installation {
    @Override
    public String run(String program, List<String> arguments) {
        return Programs.run(
                Account.running(Stream.concat(Stream.of(path.resolve(program).toString()), arguments.stream())
                        .toList()));
    }

    @Override
    public Optional<Path> tool(String name) {
        return Optional.of(path.resolve(name)).filter(Files::isExecutable);
    }

    boolean hasServer() {
        return tool("postgres").isPresent() && tool("initdb").isPresent();
    }

    int majorVersion() {
        return Integer.parseInt(run("postgres", List.of("--version")).replaceFirst("(?s)\\D*(\\d+).*", "$1"));
    }
}

package io.pgcmp.testdata;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.GenericContainer;

/**
 * PostgreSQL's programs in the official image. The container shares this machine's network and the workspace, so ports,
 * sockets and files are where the rest of the fixture expects them. That takes a local Docker engine on Linux.
 */
final class Container implements Installation {
    private final GenericContainer<?> container;

    Container(int majorVersion) {
        String workspace = Workspace.ROOT.toString();
        container = new GenericContainer<>("postgres:" + majorVersion);
        container.withNetworkMode("host");
        container.withFileSystemBind(workspace, workspace, BindMode.READ_WRITE);
        // initdb refuses a user that has no name.
        container.withFileSystemBind("/etc/passwd", "/etc/passwd", BindMode.READ_ONLY);
        container.withCreateContainerCmdModifier(create -> {
            create.withUser(Account.USER + ":" + Account.GROUP);
            requireNonNull(create.getHostConfig()).withInit(true);
        });
        container.withCommand("sleep", "infinity");
        container.start();
    }

    @Override
    public String run(String program, List<String> arguments) {
        String[] command = Stream.concat(Stream.of(program), arguments.stream()).toArray(String[]::new);
        ExecResult result = Unchecked.get(() -> container.execInContainer(command));
        if (result.getExitCode() != 0) {
            throw new IllegalStateException(String.join(" ", command) + " failed:\n" + result.getStderr());
        }
        return result.getStdout().strip();
    }

    @Override
    public Optional<Path> tool(String name) {
        return Optional.empty();
    }
}

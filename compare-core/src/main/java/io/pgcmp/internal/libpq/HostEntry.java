package io.pgcmp.internal.libpq;

import io.pgcmp.model.PgcmpException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One entry of the {@code host}, {@code hostaddr} and {@code port} lists; either of the first two may be empty. */
record HostEntry(String name, String numericAddress, int port) {

    static List<HostEntry> list(String nameList, String addressList, String portList) {
        String[] names = nameList.split(",", -1);
        String[] addresses = addressList.split(",", -1);
        String[] ports = portList.split(",", -1);
        int count = addressList.isEmpty() ? names.length : addresses.length;
        if (!nameList.isEmpty() && names.length != count) {
            throw new PgcmpException("could not match " + names.length + " hosts to " + count + " hostaddr values");
        }
        if (ports.length != 1 && ports.length != count) {
            throw new PgcmpException("could not match " + ports.length + " ports to " + count + " hosts");
        }
        List<HostEntry> hosts = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            hosts.add(of(item(names, i), item(addresses, i), item(ports, i)));
        }
        return List.copyOf(hosts);
    }

    private static String item(String[] list, int index) {
        return list[list.length == 1 ? 0 : index].strip();
    }

    private static HostEntry of(String name, String address, String port) {
        if (name.startsWith("@")) {
            throw new PgcmpException("sockets in the abstract namespace are not supported");
        }
        if (!name.startsWith("/") && name.matches("(?s).*[@#'\"\\s].*")) {
            throw new PgcmpException("invalid host name").detail("It holds a space, a quote, \"#\" or \"@\".");
        }
        if (!address.isEmpty() && !address.matches("\\d+(\\.\\d+){3}|\\p{XDigit}*:[\\p{XDigit}:.]+(%\\w+)?")) {
            throw new PgcmpException("\"hostaddr\" is not a numeric address");
        }
        int number = port.isEmpty() ? 5432 : port.matches("\\d{1,5}") ? Integer.parseInt(port) : 0;
        if (number < 1 || number > 65535) {
            throw new PgcmpException("invalid port number");
        }
        return new HostEntry(name.isEmpty() && address.isEmpty() ? defaultDirectory() : name, address, number);
    }

    /** libpq has this compiled in: the first by Linux distributions, the second by everyone else. */
    private static String defaultDirectory() {
        return Files.isDirectory(Path.of("/var/run/postgresql")) ? "/var/run/postgresql" : "/tmp";
    }

    boolean isSocket() {
        return numericAddress.isEmpty() && name.startsWith("/");
    }

    boolean isDefaultSocket() {
        return isSocket() && name.equals(defaultDirectory());
    }

    /** The name by which certificates and the password file know this host. */
    String label() {
        return name.isEmpty() ? numericAddress : name;
    }

    private String target() {
        return numericAddress.isEmpty() ? name : numericAddress;
    }

    List<SocketAddress> resolve() {
        List<SocketAddress> addresses = new ArrayList<>();
        if (isSocket()) {
            addresses.add(UnixDomainSocketAddress.of(Path.of(name, ".s.PGSQL." + port)));
            return addresses;
        }
        try {
            for (InetAddress address : InetAddress.getAllByName(target())) {
                addresses.add(new InetSocketAddress(address, port));
            }
            return addresses;
        } catch (UnknownHostException e) {
            throw new PgcmpException("could not look up host " + e.getMessage(), e).sqlState(LoginAttempt.UNREACHABLE);
        }
    }

    @Override
    public String toString() {
        return (!isSocket() && target().contains(":") ? "[" + target() + "]" : target()) + ":" + port;
    }
}

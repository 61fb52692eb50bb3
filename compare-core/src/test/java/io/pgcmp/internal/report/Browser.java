package io.pgcmp.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.pgcmp.testdata.Unchecked;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A browser that all tests share, started when first needed. It shows a page that asks this process for jobs, loads
 * each job's report in a frame, and runs the job's script there. So it needs no driver, and it can reach no other host.
 */
enum Browser {
    CHROMIUM {
        @Override
        ProcessBuilder command(Path profile, String address, int port) {
            ProcessBuilder chromium = Programs.installed(
                    "chromium",
                    "--headless",
                    "--disable-gpu",
                    "--disable-dev-shm-usage",
                    "--disable-quic",
                    "--no-first-run",
                    "--no-proxy-server",
                    "--disable-background-networking",
                    "--disable-component-update",
                    "--disable-sync",
                    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                    "--user-data-dir=" + profile,
                    address);
            if (System.getProperty("user.name").equals("root")) {
                chromium.command().add("--no-sandbox");
            }
            return chromium;
        }
    },
    FIREFOX {
        @Override
        ProcessBuilder command(Path profile, String address, int port) throws IOException {
            // Whatever Firefox still wants from elsewhere goes to this process as its proxy, which refuses.
            Files.writeString(profile.resolve("user.js"), """
                    user_pref("network.proxy.type", 1);
                    user_pref("network.proxy.http", "127.0.0.1");
                    user_pref("network.proxy.http_port", %1$d);
                    user_pref("network.proxy.ssl", "127.0.0.1");
                    user_pref("network.proxy.ssl_port", %1$d);
                    user_pref("network.proxy.failover_direct", false);
                    user_pref("network.proxy.allow_bypass", false);
                    user_pref("network.dns.disabled", true);
                    user_pref("network.trr.mode", 5);
                    user_pref("network.captive-portal-service.enabled", false);
                    user_pref("network.connectivity-service.enabled", false);
                    user_pref("app.normandy.enabled", false);
                    user_pref("datareporting.policy.dataSubmissionEnabled", false);
                    user_pref("browser.preonboarding.enabled", false);
                    user_pref("browser.aboutwelcome.enabled", false);
                    user_pref("browser.newtabpage.enabled", false);
                    user_pref("dom.ipc.processPrelaunch.enabled", false);
                    """.formatted(port));
            return Programs.installed("firefox-esr", "--headless", "--no-remote", "--profile", "" + profile, address);
        }
    };

    /** A script runs in the report's frame, may await, may call the helpers, and puts what it finds into "seen". */
    private static final String JOB_PAGE = """
            <!doctype html><meta charset="utf-8"><body><script type="module">
            const HELPERS = `
              const all = (selector) => [...document.querySelectorAll(selector)];
              const texts = (selector) => all(selector).map((each) => each.textContent);
              const click = (selector, text = "") => all(selector).find((each) => each.textContent.includes(text)).click();
              const enter = (id, value) => Object.assign(document.getElementById(id), {value})
                  .dispatchEvent(new Event("input", {bubbles: true}));
              const after = (target, event, action) =>
                  new Promise((done) => (target.addEventListener(event, done, {once: true}), action()));
              const openAll = () => Promise.all(all("details:not([open])")
                  .map((each) => after(each, "toggle", () => each.open = true)));
              const onScreen = (selector) => all(selector)
                  .filter((each) => each.getBoundingClientRect().bottom <= innerHeight).map((each) => each.textContent);
              const seen = {};`;
            const AsyncFunction = (async () => {}).constructor;
            for (let done = 0, answer = ""; ; ) {
              const next = await fetch(`/job?${done}`, {method: "POST", body: answer}).then((reply) => reply.json())
                  .catch(() => new Promise((again) => setTimeout(again, 100)));
              if (!next) continue;
              const {number, address, width, height, script} = next;
              done = number;
              const frame = Object.assign(document.createElement("iframe"), {src: address, width, height});
              await new Promise((loaded) => (frame.onload = loaded, document.body.replaceChildren(frame)));
              const view = frame.contentWindow;
              try {
                const job = new AsyncFunction("window", "document", "innerHeight", `${HELPERS}${script}; return seen;`);
                answer = JSON.stringify(await job(view, view.document, view.innerHeight));
              } catch (error) {
                answer = JSON.stringify({failure: String(error)});
              }
            }
            </script>""";

    private static final ObjectMapper JSON = new ObjectMapper();

    /** The size of a window. */
    record Screen(int width, int height) {
        static final Screen LAPTOP = new Screen(1280, 720);
        static final Screen PHONE = new Screen(390, 800);
    }

    /** What a script found, by name. */
    record Seen(JsonNode values) {
        List<String> texts(String name) {
            assertThat(values.has(name)).as(name).isTrue();
            JsonNode value = values.get(name);
            return value.isArray() ? value.valueStream().map(JsonNode::asText).toList() : List.of(value.asText());
        }

        String text(String name) {
            return String.join("|", texts(name));
        }
    }

    /** Job 0 is the browser's start. */
    private record Job(int number, String text, CompletableFuture<byte[]> answer, CompletableFuture<Job> next) {
        Job(int number, String text) {
            this(number, text, new CompletableFuture<>(), new CompletableFuture<>());
        }
    }

    private static final class Running {
        /** A browser may give up on a request or send it twice, so each names the job that it answers, and can be repeated. */
        final List<Job> jobs = new CopyOnWriteArrayList<>(List.of(new Job(0, "")));

        final List<String> files = new CopyOnWriteArrayList<>();
        final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

        /** Only the files below it are served. */
        volatile Path directory;

        Running(Browser browser) throws IOException, InterruptedException {
            Path profile = Files.createTempDirectory("pgcmp-browser");
            directory = profile.resolve("nothing");
            int port = server.getAddress().getPort();
            ProcessBuilder command = browser.command(profile, "http://127.0.0.1:" + port + "/", port);
            command.environment().putAll(Map.of("HOME", profile.toString(), "TMPDIR", profile.toString()));
            server.createContext("/", exchange -> Unchecked.run(() -> serve(exchange)));
            server.setExecutor(Executors.newCachedThreadPool(Running::daemon));
            // The server's own thread is a daemon only if the one that starts it is.
            Thread starter = daemon(server::start);
            starter.start();
            starter.join();
            Process process = command.redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> Unchecked.run(() -> end(process, profile))));
            answer(jobs.get(0));
        }

        private static Thread daemon(Runnable task) {
            Thread thread = new Thread(task);
            thread.setDaemon(true);
            return thread;
        }

        private static void end(Process process, Path profile) throws IOException, InterruptedException {
            List<ProcessHandle> children = process.descendants().toList();
            process.destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
            process.waitFor();
            try (Stream<Path> all = Files.walk(profile)) {
                all.sorted(Comparator.reverseOrder())
                        .forEach(file -> file.toFile().delete());
            }
        }

        private void serve(HttpExchange exchange) throws IOException {
            try (exchange) {
                String path = exchange.getRequestURI().getPath();
                byte[] body;
                if (exchange.getRequestURI().isAbsolute()) {
                    return;
                } else if (path.equals("/")) {
                    body = JOB_PAGE.getBytes(UTF_8);
                } else if (path.equals("/job")) {
                    Job done =
                            jobs.get(Integer.parseInt(exchange.getRequestURI().getQuery()));
                    done.answer.complete(exchange.getRequestBody().readAllBytes());
                    body = done.next.join().text.getBytes(UTF_8);
                } else {
                    files.add(path);
                    Path file = Path.of(path).normalize();
                    body = file.startsWith(directory) && Files.exists(file) ? Files.readAllBytes(file) : new byte[0];
                }
                exchange.getResponseHeaders().add("Content-Type", "text/html");
                exchange.getResponseHeaders().add("Cache-Control", "no-store");
                exchange.sendResponseHeaders(body.length == 0 ? 404 : 200, body.length);
                exchange.getResponseBody().write(body);
            }
        }

        byte[] run(String address, Screen screen, String script) throws IOException {
            int number = jobs.size();
            Job job = new Job(
                    number,
                    JSON.writeValueAsString(Map.of(
                            "number",
                            number,
                            "address",
                            address,
                            "width",
                            screen.width,
                            "height",
                            screen.height,
                            "script",
                            script)));
            jobs.add(job);
            jobs.get(number - 1).next.complete(job);
            return answer(job);
        }

        private static byte[] answer(Job job) {
            return job.answer.orTimeout(3, TimeUnit.MINUTES).join();
        }
    }

    private static final Map<Browser, Running> RUNNING = new EnumMap<>(Browser.class);

    abstract ProcessBuilder command(Path profile, String address, int port) throws IOException;

    Seen run(Path page, String script) {
        return run(page, "", Screen.LAPTOP, script);
    }

    /** Skips the test where this browser is not installed. The page may link to any file in its directory. */
    Seen run(Path page, String fragment, Screen screen, String script) {
        return Unchecked.get(() -> {
            synchronized (RUNNING) {
                // A browser that failed to answer is not put back, since it may be stuck.
                Running running = RUNNING.containsKey(this) ? RUNNING.remove(this) : new Running(this);
                running.directory = page.getParent();
                running.files.clear();
                String address = page.toUri().getRawPath() + fragment;
                JsonNode seen = JSON.readTree(running.run(address, screen, script));
                RUNNING.put(this, running);
                assertThat(seen.path("failure").asText())
                        .as("the script's error")
                        .isEmpty();
                assertThat(running.files)
                        .as("what was fetched")
                        .allMatch(file -> file.endsWith(".html") || file.equals("/favicon.ico"));
                return new Seen(seen);
            }
        });
    }
}

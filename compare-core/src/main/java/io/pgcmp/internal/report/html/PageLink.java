package io.pgcmp.internal.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.internal.io.OutputTarget;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Links from one page to another. They are relative, so that they hold when a web server serves both. */
final class PageLink {
    private PageLink() {}

    /** Null if there is no page to link to. */
    static @Nullable String of(OutputTarget from, @Nullable Path page) {
        if (page == null) {
            return null;
        }
        Path to;
        try {
            to = page.toRealPath();
        } catch (IOException absent) {
            return null;
        }
        if (from.inPlace()) {
            return to.toUri().toASCIIString();
        }
        StringJoiner link = new StringJoiner("/");
        for (Path name : from.file().resolve("..").normalize().relativize(to)) {
            link.add(URLEncoder.encode(name.toString(), UTF_8).replace("+", "%20"));
        }
        return link.toString();
    }
}

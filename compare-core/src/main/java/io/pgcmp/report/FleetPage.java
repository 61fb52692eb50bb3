package io.pgcmp.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Status;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One self-contained page that holds the pages of several runs, with a list to choose from. */
public final class FleetPage {
    /**
     * One run.
     *
     * @param page where its own page lies; without one, {@code error} is shown
     */
    public record Part(
            String name,
            Status status,
            Counts counts,
            @Nullable Path page,
            String error) {}

    private FleetPage() {}

    public static void write(Path file, OutputStream stdout, List<Part> parts) {
        Status worst = parts.stream().map(Part::status).reduce(Status.MATCH, Status::worse);
        try (Target target = Target.open(file, stdout)) {
            target.write(page -> Page.fill(worst, out -> data(parts, out), page));
        }
    }

    private static void data(List<Part> parts, OutputStream out) throws IOException {
        Page.script("runs", to -> list(parts, to), out);
        for (Part part : parts) {
            out.write("<template>".getBytes(UTF_8));
            if (part.page != null && Files.exists(part.page)) {
                out.write(Page.dataOf(Files.readString(part.page)).getBytes(UTF_8));
            } else {
                Page.data(new Failure(Instant.now(), Duration.ZERO, part.error), History.NONE, out);
            }
            out.write("</template>\n".getBytes(UTF_8));
        }
    }

    private static void list(List<Part> parts, OutputStream out) throws IOException {
        JsonGenerator json = Json.generator(out, "<");
        json.writeStartArray();
        for (Part part : parts) {
            json.writeStartObject();
            json.writeStringField("name", part.name);
            json.writeStringField("status", part.status.toString());
            Facts.counts(json, part.counts);
            json.writeEndObject();
        }
        json.writeEndArray();
        json.flush();
    }
}

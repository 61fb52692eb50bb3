package io.pgcmp.internal.report.diff;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgcmp.internal.io.JsonLine;
import io.pgcmp.model.Cause;
import io.pgcmp.model.Evidence;
import io.pgcmp.model.Transaction;
import java.io.IOException;
import java.time.Instant;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A difference's cause and transactions as fields of its JSON object. The transactions are absent if nobody looked. */
public final class EvidenceFields {
    private EvidenceFields() {}

    public static void write(JsonGenerator json, @Nullable Evidence evidence) throws IOException {
        json.writeStringField("cause", evidence == null ? null : Objects.toString(evidence.cause(), null));
        if (evidence != null) {
            write(json, "transaction1", evidence.transaction1());
            write(json, "transaction2", evidence.transaction2());
        }
    }

    private static void write(JsonGenerator json, String field, @Nullable Transaction transaction) throws IOException {
        if (transaction == null) {
            json.writeNullField(field);
            return;
        }
        json.writeObjectFieldStart(field);
        json.writeNumberField("id", transaction.id());
        json.writeStringField("committed", Objects.toString(transaction.committed(), null));
        json.writeObjectField("local", transaction.local());
        json.writeStringField("origin", transaction.origin());
        json.writeEndObject();
    }

    static @Nullable Evidence read(JsonLine line) {
        if (!line.has("cause") && !line.fields().containsKey("transaction1")) {
            return null;
        }
        return new Evidence(
                line.has("cause") ? cause(line) : null,
                line.has("transaction1") ? transaction(line.object("transaction1")) : null,
                line.has("transaction2") ? transaction(line.object("transaction2")) : null);
    }

    private static Cause cause(JsonLine line) {
        return Stream.of(Cause.values())
                .filter(cause -> line.is("cause", cause.toString()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the cause is not known"));
    }

    private static Transaction transaction(JsonLine fields) {
        return new Transaction(
                fields.get("id", Number.class).longValue(),
                fields.has("committed") ? Instant.parse(fields.get("committed", String.class)) : null,
                fields.has("local") ? fields.get("local", Boolean.class) : null,
                fields.has("origin") ? fields.get("origin", String.class) : null);
    }
}

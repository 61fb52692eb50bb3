package io.pgcmp.internal.report.summary;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.pgcmp.internal.io.JsonObject;
import io.pgcmp.model.Coverage;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A {@link Coverage}, whose fields stand among those of its table. A table without one is read as all nulls. */
record CoverageFields(
        @JsonSetter(nulls = Nulls.SET) @Nullable String verifiedAt,
        @JsonSetter(nulls = Nulls.SET) @Nullable Double covered,
        @JsonSetter(nulls = Nulls.SET) @Nullable BigDecimal maxAgeSeconds,
        @JsonSetter(nulls = Nulls.SET) @Nullable Long bytes,
        @JsonSetter(nulls = Nulls.SET) @Nullable Long coveredBytes,
        @JsonSetter(nulls = Nulls.SET) @Nullable Long comparedBytes,
        @JsonSetter(nulls = Nulls.SET) @Nullable Long bytesEachRun) {

    CoverageFields {
        maxAgeSeconds = maxAgeSeconds == null ? null : maxAgeSeconds.stripTrailingZeros();
    }

    static CoverageFields of(Coverage coverage) {
        return new CoverageFields(
                Objects.toString(coverage.verifiedAt(), null),
                coverage.share(),
                ResultFields.seconds(coverage.maxAge()),
                coverage.bytes(),
                coverage.coveredBytes(),
                coverage.comparedBytes(),
                coverage.bytesEachRun());
    }

    /** That of all tables together. */
    static JsonObject total(Coverage coverage) {
        OptionalLong runs = coverage.runsNeeded();
        return of(coverage).json().put("runs_needed", runs.isPresent() ? runs.getAsLong() : null);
    }

    JsonObject json() {
        return new JsonObject()
                .put("verified_at", verifiedAt)
                .put("covered", covered)
                .put("max_age_seconds", maxAgeSeconds)
                .put("bytes", bytes)
                .put("covered_bytes", coveredBytes)
                .put("compared_bytes", comparedBytes)
                .put("bytes_each_run", bytesEachRun);
    }

    boolean present() {
        return maxAgeSeconds != null
                && bytes != null
                && coveredBytes != null
                && comparedBytes != null
                && bytesEachRun != null;
    }

    Coverage toCoverage() {
        return new Coverage(
                verifiedAt == null ? null : Instant.parse(verifiedAt),
                ResultFields.toDuration(requireNonNull(maxAgeSeconds)),
                requireNonNull(bytes),
                requireNonNull(coveredBytes),
                requireNonNull(comparedBytes),
                requireNonNull(bytesEachRun));
    }
}

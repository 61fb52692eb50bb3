package io.pgcmp.internal.report.summary;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.Nulls;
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

    /** That of all tables together. */
    record TotalCoverageFields(
            @JsonUnwrapped CoverageFields sum, @Nullable Long runsNeeded) {
        static TotalCoverageFields of(Coverage coverage) {
            OptionalLong runs = coverage.runsNeeded();
            return new TotalCoverageFields(CoverageFields.of(coverage), runs.isPresent() ? runs.getAsLong() : null);
        }
    }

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

package io.pgcmp.internal.report.summary;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.Nulls;
import io.pgcmp.internal.report.RunFailure;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Coverage;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Method;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All of a result but its differences, as the summary, the diff file and the page hold it. A diff file's checksum is
 * taken of this JSON, so the fields and their order are fixed.
 *
 * @param shard like the next three, absent if the run failed as a whole
 * @param findings like {@code scope}, absent from older files
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ResultFields(
        String started,
        BigDecimal seconds,
        @Nullable String shard,
        @Nullable String selection,
        Run.@Nullable Server side1,
        Run.@Nullable Server side2,
        List<String> notes,
        List<TableFields> tables,
        @JsonSetter(nulls = Nulls.SET) @Nullable List<FindingFields> findings,
        @JsonSetter(nulls = Nulls.SET) @Nullable List<ScopeFields> scope) {

    record TableFields(
            String table,
            Status status,
            @JsonSetter(nulls = Nulls.SET) @Nullable Method method,
            @JsonUnwrapped Counts counts,
            List<String> schema,
            List<String> notes,
            @JsonSetter(nulls = Nulls.SET) @Nullable String error,
            BigDecimal seconds,
            List<String> key,
            List<String> numericKey,
            boolean integerKey,
            List<String> columns,
            @JsonSetter(nulls = Nulls.SET) @Nullable String table2,

            @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.SET) @Nullable
            Map<String, String> columns2,

            @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.SET) @Nullable
            List<String> keyTypes,

            @JsonUnwrapped @Nullable CoverageFields coverage) {
        TableFields {
            coverage = coverage != null && coverage.present() ? coverage : null;
            columns2 = columns2 == null ? null : new TreeMap<>(columns2);
            seconds = seconds.stripTrailingZeros();
        }

        static TableFields of(TableResult table) {
            Layout layout = table.layout();
            Coverage coverage = table.coverage();
            return new TableFields(
                    table.table(),
                    table.status(),
                    table.method(),
                    table.counts(),
                    table.schema(),
                    table.notes(),
                    table.error(),
                    ResultFields.seconds(table.elapsed()),
                    layout.key(),
                    layout.numericKey(),
                    layout.integerKey(),
                    layout.columns(),
                    layout.table2(),
                    layout.columns2(),
                    layout.keyTypes(),
                    coverage == null ? null : CoverageFields.of(coverage));
        }

        TableResult toResult(List<Finding> findings, Function<String, Note> toNote) {
            Layout layout = new Layout(
                    key,
                    numericKey,
                    integerKey,
                    columns,
                    table2,
                    requireNonNullElse(columns2, Map.of()),
                    requireNonNullElse(keyTypes, List.of()));
            return new TableResult(
                    table,
                    layout,
                    method,
                    counts,
                    toDuration(seconds),
                    findings,
                    notes.stream().map(toNote).toList(),
                    error,
                    List.of(),
                    coverage == null ? null : coverage.toCoverage(),
                    List.of());
        }

        /** An older file has only the text of each schema difference. */
        List<Finding> schemaFindings() {
            return schema.stream()
                    .map(detail -> Finding.blocker(Finding.ObjectKind.SCHEMA, table, detail, null))
                    .toList();
        }
    }

    /**
     * A finding, with the name of the table that it belongs to, if any.
     *
     * @param attributes absent if there are none
     */
    public record FindingFields(
            Finding.ObjectKind kind,
            String object,
            Finding.Severity severity,
            String detail,
            @JsonSetter(nulls = Nulls.SET) @Nullable String remedy,
            @JsonSetter(nulls = Nulls.SET) @Nullable String table,

            @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.SET) @Nullable
            List<AttributeFields> attributes) {
        static FindingFields of(Finding finding, @Nullable String table) {
            return new FindingFields(
                    finding.kind(),
                    finding.object(),
                    finding.severity(),
                    finding.detail(),
                    finding.remedy(),
                    table,
                    finding.attributes().stream().map(AttributeFields::of).toList());
        }

        Finding toFinding() {
            List<Finding.Attribute> stored = attributes == null
                    ? List.of()
                    : attributes.stream().map(AttributeFields::toAttribute).toList();
            return new Finding(kind, object, severity, detail, remedy, stored);
        }
    }

    record AttributeFields(
            String name,
            @JsonSetter(nulls = Nulls.SET) @Nullable String side1,
            @JsonSetter(nulls = Nulls.SET) @Nullable String side2,
            List<String> diff) {
        static AttributeFields of(Finding.Attribute attribute) {
            return new AttributeFields(attribute.name(), attribute.side1(), attribute.side2(), attribute.diff());
        }

        Finding.Attribute toAttribute() {
            return new Finding.Attribute(name, side1, side2, diff);
        }
    }

    public ResultFields {
        seconds = seconds.stripTrailingZeros();
    }

    public static ResultFields of(Result result) {
        List<FindingFields> findings = new ArrayList<>();
        for (TableResult table : result.tables()) {
            table.findings().forEach(finding -> findings.add(FindingFields.of(finding, table.table())));
        }
        result.catalogFindings().forEach(finding -> findings.add(FindingFields.of(finding, null)));
        Run run = result.run();
        return new ResultFields(
                run.started().toString(),
                seconds(run.elapsed()),
                run.shard().toString(),
                run.selection(),
                run.servers().side1(),
                run.servers().side2(),
                result.notes(),
                result.tables().stream().map(TableFields::of).toList(),
                findings,
                ScopeFields.of(result));
    }

    public static ResultFields of(RunFailure failure) {
        String started = failure.started().toString();
        BigDecimal seconds = seconds(failure.elapsed());
        return new ResultFields(started, seconds, null, null, null, null, List.of(), List.of(), List.of(), List.of());
    }

    /** The result of a run that did not fail as a whole, with no differences in its tables. */
    public Result toResult() {
        Map<Optional<String>, List<Finding>> byTable = new HashMap<>();
        for (FindingFields finding : requireNonNullElse(findings, List.<FindingFields>of())) {
            byTable.computeIfAbsent(Optional.ofNullable(finding.table), table -> new ArrayList<>())
                    .add(finding.toFinding());
        }
        Function<String, Note> toNote = ScopeFields.noteReader(requireNonNullElse(scope, List.of()));
        List<TableResult> results = tables.stream()
                .map(table ->
                        table.toResult(byTable.getOrDefault(Optional.of(table.table), table.schemaFindings()), toNote))
                .toList();
        Pair<Run.Server> servers = new Pair<>(requireNonNull(side1), requireNonNull(side2));
        Shard part = toShard(requireNonNull(shard));
        Run run = new Run(servers, requireNonNull(selection), part, Instant.parse(started), toDuration(seconds));
        List<Finding> others = byTable.getOrDefault(Optional.empty(), List.of());
        return new Result(run, results, others, notes.stream().map(toNote).toList(), () -> {});
    }

    public static BigDecimal seconds(Duration elapsed) {
        return BigDecimal.valueOf(elapsed.toNanos(), 9).stripTrailingZeros();
    }

    private static Shard toShard(String text) {
        return new Shard(
                Integer.parseInt(text.replaceFirst("/.*", "")), Integer.parseInt(text.replaceFirst(".*/", "")));
    }

    static Duration toDuration(BigDecimal seconds) {
        return Duration.ofNanos(seconds.scaleByPowerOfTen(9).longValueExact());
    }
}

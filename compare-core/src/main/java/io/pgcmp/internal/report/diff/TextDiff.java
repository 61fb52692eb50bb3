package io.pgcmp.internal.report.diff;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.internal.io.Escaping;
import io.pgcmp.internal.report.RunFailure;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The diff file in its text form. */
public final class TextDiff implements RowListing, Escaping.Sink {
    private final Writer out;
    private final boolean keysOnly;

    // Not a BufferedWriter, which takes a lock for each character.
    private final char[] buffer = new char[1 << 13];
    private int buffered;

    private TextDiff(OutputStream out, boolean keysOnly) {
        this.out = new OutputStreamWriter(out, UTF_8);
        this.keysOnly = keysOnly;
    }

    public static void write(Result result, boolean keysOnly, OutputStream out) throws IOException {
        TextDiff diff = new TextDiff(out, keysOnly);
        if (result.status() == Status.MATCH) {
            diff.add("match\n");
        }
        for (TableResult table : result.tables()) {
            if (table.status() != Status.MATCH && result.tables().size() > 1) {
                diff.remark("", table.table());
            }
            table.findings().forEach(finding -> diff.finding(finding, ""));
            diff.addAll(table);
            if (table.error() != null) {
                diff.error(table.error());
            }
        }
        result.catalogFindings().stream()
                .filter(finding -> !finding.isListedAsRows())
                .forEach(finding -> diff.finding(finding, finding.object() + ": "));
        diff.flush();
    }

    public static void write(RunFailure failure, OutputStream out) throws IOException {
        TextDiff diff = new TextDiff(out, false);
        diff.error(failure.error());
        diff.flush();
    }

    @Override
    public void add(TableResult table, Difference difference) {
        add(difference.settled() ? "" : "# unsettled: ");
        Escaping.key(table.layout(), difference, this);
        row(difference.row1());
        row(difference.row2());
        add('\n');
    }

    @Override
    public void add(char c) {
        if (buffered == buffer.length) {
            drain();
        }
        buffer[buffered++] = c;
    }

    private void row(@Nullable List<@Nullable String> values) {
        add(' ');
        if (keysOnly && values != null) {
            add("(...)");
        } else {
            Escaping.row(values, this);
        }
    }

    private void finding(Finding finding, String prefix) {
        if (finding.severity() != Finding.Severity.WARNING) {
            String label = finding.severity() == Finding.Severity.BLOCKER ? "schema: " : "undecided: ";
            remark(label, prefix + finding.detail());
        }
    }

    private void error(String description) {
        for (String line : description.split("\n", -1)) {
            remark("error: ", line);
        }
    }

    private void remark(String label, String text) {
        add("# " + label);
        Escaping.printable(text, this);
        add('\n');
    }

    private void drain() {
        try {
            out.write(buffer, 0, buffered);
            buffered = 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void flush() throws IOException {
        drain();
        out.flush();
    }
}

package io.pgcmp.bench;

import io.pgcmp.testdata.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/** An SVG bar chart of wall times. It has no background, and mid-tone colours that show on white and on near-black. */
final class Chart {
    private static final int BARS_START = 170;
    private static final int LONGEST_BAR = 400;
    private static final int LINE = 20;

    private final StringBuilder body = new StringBuilder();
    private int bottom;

    /** Adds one race, fastest first, to a scale of its own. */
    void add(String title, List<Contender> contenders) {
        List<Contender> ran = contenders.stream()
                .filter(each -> !each.samples.isEmpty() && !each.wasWrong())
                .sorted(Comparator.comparingDouble(Contender::seconds))
                .toList();
        bottom += LINE + 8;
        text(0, "font-weight=\"bold\"", title);
        for (Contender each : ran) {
            bottom += LINE;
            long length = Math.round(LONGEST_BAR * each.over(ran.get(ran.size() - 1)));
            text(BARS_START - 8, "text-anchor=\"end\"", each.name);
            body.append("<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"14\" rx=\"2\" fill=\"%s\"/>\n"
                    .formatted(BARS_START, bottom - 12, length, each.name.startsWith("pgcmp") ? "#2f81f7" : "#8c959f"));
            text(BARS_START + length + 6, "text-anchor=\"start\"", Report.number(each.seconds()) + " s");
        }
    }

    void write(Path file) {
        if (bottom > 0) {
            Unchecked.run(() -> Files.writeString(file, """
                    <svg xmlns="http://www.w3.org/2000/svg" width="640" height="%1$s" viewBox="0 0 640 %1$s" role="img"
                         font-family="sans-serif" font-size="13" fill="#737d88">
                    <title>Seconds to compare a table with ten differences; shorter is better</title>
                    %2$s</svg>
                    """.formatted(bottom + 10, body)));
            System.err.println("bench: wrote " + file);
        }
    }

    private void text(long x, String attribute, String text) {
        body.append("<text x=\"%s\" y=\"%s\" %s>%s</text>\n".formatted(x, bottom, attribute, text));
    }
}

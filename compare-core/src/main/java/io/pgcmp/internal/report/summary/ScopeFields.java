package io.pgcmp.internal.report.summary;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.pgcmp.model.Narrowing;
import io.pgcmp.model.Note;
import io.pgcmp.model.Result;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link Narrowing} as the files hold it. */
public record ScopeFields(
        Narrowing.Reason kind,
        String detail,
        @JsonSetter(nulls = Nulls.SET) @Nullable String table) {

    /** A file holds only the text of a note. Those that its scope repeats get their codes back from there. */
    static final class NoteCodes {
        private final Map<String, Note.Code> byText = new HashMap<>();

        NoteCodes(List<ScopeFields> scope) {
            for (ScopeFields each : scope) {
                Note.Code code = each.kind.code();
                if (code != null) {
                    byText.put(each.detail, code);
                }
            }
        }

        List<Note> toNotes(List<String> texts) {
            return texts.stream()
                    .map(text -> byText.getOrDefault(text, Note.Code.STORED).note(text))
                    .toList();
        }
    }

    static List<ScopeFields> of(Result result) {
        return Narrowing.of(result).stream()
                .map(each -> new ScopeFields(each.kind(), each.detail(), each.table()))
                .toList();
    }
}

package io.pgcmp.internal.report.summary;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.pgcmp.model.Narrowing;
import io.pgcmp.model.Note;
import io.pgcmp.model.Result;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link Narrowing} as the files hold it. */
public record ScopeFields(
        Narrowing.Reason kind,
        String detail,
        @JsonSetter(nulls = Nulls.SET) @Nullable String table) {

    /** A file holds only the text of a note. Those that its scope repeats get their codes back from there. */
    static Function<String, Note> noteReader(List<ScopeFields> scope) {
        Map<String, Note.Code> codes = new HashMap<>();
        for (ScopeFields each : scope) {
            Note.Code code = each.kind.code();
            if (code != null) {
                codes.put(each.detail, code);
            }
        }
        return text -> codes.getOrDefault(text, Note.Code.STORED).note(text);
    }

    static List<ScopeFields> of(Result result) {
        return Narrowing.of(result).stream()
                .map(each -> new ScopeFields(each.kind(), each.detail(), each.table()))
                .toList();
    }
}

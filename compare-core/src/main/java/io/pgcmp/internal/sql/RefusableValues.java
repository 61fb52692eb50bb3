package io.pgcmp.internal.sql;

import static java.util.stream.Collectors.joining;

import io.pgcmp.model.PgcmpException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Reads values that a managed or hardened server may refuse. Each is an SQL expression with a name. One that has been
 * refused reads as NULL, and is not asked for again. For one server, and one thread at a time.
 */
public final class RefusableValues {
    private final SessionSettings settings;
    private final Map<String, PgcmpException> refusals = new HashMap<>();

    public RefusableValues(SessionSettings settings) {
        this.settings = settings;
    }

    /** Uses transactions of its own: only one, unless the server refuses something new. */
    public ResultRow read(Session session, Map<String, String> expressions) {
        try {
            return select(session, expressions);
        } catch (PgcmpException e) {
            if (!SqlStates.refused(e)) {
                throw e;
            }
            session.script("ROLLBACK");
            if (expressions.size() == 1) {
                expressions.keySet().forEach(name -> refusals.put(name, e));
            } else {
                expressions.forEach((name, sql) -> read(session, Map.of(name, sql)));
            }
            return select(session, expressions);
        }
    }

    public Optional<PgcmpException> refusal(String name) {
        return Optional.ofNullable(refusals.get(name));
    }

    private ResultRow select(Session session, Map<String, String> expressions) {
        String sql = expressions.entrySet().stream()
                .map(each -> (refusals.containsKey(each.getKey()) ? "NULL" : each.getValue()) + " AS " + each.getKey())
                .collect(joining(", ", "SELECT ", ""));
        return session.once(settings, sql).get(0);
    }
}

package io.pgcmp.compare;

import io.pgcmp.connect.Session;
import io.pgcmp.connect.Sessions;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Texts;
import io.pgcmp.plan.TablePlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;

/**
 * Makes sure that the key's indexes find the rows that a scan saw differ, in the scan's snapshots. Else looking them up
 * again would clear them, or have a repair insert a row that is already there.
 */
final class IndexCheck {
    /** A change of glibc or ICU breaks indexes on text, so there every key is checked. Others seldom break. */
    private static final int MOST_KEYS_WITHOUT_TEXT = 5000;

    private IndexCheck() {}

    static void run(Sessions sessions, TablePlan plan, Iterable<Difference> differences) {
        if (!plan.unique()) {
            return;
        }
        boolean text =
                plan.key().stream().anyMatch(column -> column.columns().either(each -> each.collation() != null));
        Iterable<UnderKey> all = UnderKey.of(differences);
        Iterable<UnderKey> checked = text
                ? all
                : () -> StreamSupport.stream(all.spliterator(), false)
                        .limit(MOST_KEYS_WITHOUT_TEXT)
                        .iterator();
        Lookup lookup = new Lookup(plan);
        lookup.inBatches(checked, each -> Lookup.Wanted.of(each).bytes(), batch -> {
            Set<Texts> keys = batch.stream().map(UnderKey::key).collect(Collectors.toSet());
            Pair<Map<Texts, Long>> found = sessions.both(session -> count(lookup, plan, session, keys));
            for (UnderKey seen : batch) {
                long equal = found.side1().getOrDefault(seen.key(), 0L) - seen.rows1();
                if (equal < 0 || equal != found.side2().getOrDefault(seen.key(), 0L) - seen.rows2()) {
                    throw new PgcmpException("rows differ that the key's index does not find on one of the sides")
                            .hint(
                                    "The index is corrupt, as after a change of glibc or ICU. REINDEX it, or list the rows by comparing with --as-is and no filter.");
                }
            }
        });
    }

    private static Map<Texts, Long> count(Lookup lookup, TablePlan plan, Session session, Set<Texts> keys) {
        Map<Texts, Long> counts = new HashMap<>();
        List<String> fields = plan.fields(session.side()).subList(0, plan.key().size());
        lookup.readFields(session, keys, fields, (key, selected) -> counts.merge(key, selected ? 1L : 0, Long::sum));
        return counts;
    }
}

package io.pgcmp.repair;

import static java.util.Objects.requireNonNull;

import io.pgcmp.compare.Lines;
import io.pgcmp.connect.Copy;
import io.pgcmp.connect.Session;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Texts;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Puts back one batch of a journal: each key whose rows are still as the repair left them. */
final class Reversal {
    private record Reverse(JournalFormat.Key key, KeyEdits edits) {}

    private final Session session;
    private final Destination destination;
    private final boolean apply;
    private final BiConsumer<JournalFormat.Key, String> leftAlone;
    private final Set<String> stored;
    private final Set<String> updatable;
    private final int[] placesInKey;
    private Written written = Written.NONE;

    Reversal(Session session, Destination destination, boolean apply, BiConsumer<JournalFormat.Key, String> leftAlone) {
        this.session = session;
        this.destination = destination;
        this.apply = apply;
        this.leftAlone = leftAlone;
        stored = Set.copyOf(Destination.stored(destination.columns()));
        updatable = stored.stream()
                .filter(name -> !destination.traits().identities().contains(name))
                .collect(Collectors.toSet());
        placesInKey = destination.names().stream()
                .mapToInt(destination.key()::indexOf)
                .toArray();
    }

    Written run(List<List<JournalFormat.Key>> groups) {
        session.begin(destination.settings(), destination.planning());
        Iterator<Digests> present =
                present(groups.stream().flatMap(List::stream).toList()).iterator();
        session.commit();
        List<List<Reverse>> reverses = new ArrayList<>();
        for (List<JournalFormat.Key> group : groups) {
            List<Reverse> due = new ArrayList<>(1);
            for (JournalFormat.Key key : group) {
                Digests now = present.next();
                if (now.sum() == key.before().sum()) {
                    continue;
                }
                if (now.sum() == sumAfter(key)) {
                    due.add(new Reverse(key, reverse(key, now)));
                } else {
                    leftAlone.accept(key, "it has changed since the repair");
                }
            }
            if (!due.isEmpty()) {
                reverses.add(due);
            }
        }
        new Halving()
                .run(
                        session,
                        reverses,
                        this::write,
                        (group, failure) ->
                                group.forEach(reverse -> leftAlone.accept(reverse.key, failure.getMessage())));
        return written;
    }

    /**
     * Takes back a batch that has yet to commit, and rolls that back again.
     *
     * @throws Halving.Refusal if side 2 would not take one of the old rows
     */
    void rehearse(Transaction transaction, JournalFormat.Batch batch) {
        List<JournalFormat.Key> keys =
                batch.groups().stream().flatMap(List::stream).toList();
        session.script("SAVEPOINT rehearsal");
        try {
            Iterator<Digests> present = Halving.refusable(() -> present(keys)).iterator();
            transaction.write(
                    keys.stream().map(key -> reverse(key, present.next())).toList());
        } catch (Halving.Refusal refusal) {
            throw refusal.remarking("undo could not put the old row back");
        }
        session.script("ROLLBACK TO rehearsal");
    }

    private void write(List<List<Reverse>> groups) {
        List<KeyEdits> edits =
                groups.stream().flatMap(List::stream).map(Reverse::edits).toList();
        Written wanted = Written.of(edits);
        if (apply) {
            if (new Transaction(session, destination).write(edits).size() < wanted.total()) {
                throw new Halving.Refusal(new PgcmpException("it has changed since the repair"));
            }
            requireRestored(
                    groups.stream().flatMap(List::stream).map(Reverse::key).toList());
            session.commit();
        }
        written = written.plus(wanted);
    }

    private void requireRestored(List<JournalFormat.Key> keys) {
        Iterator<Digests> present = present(keys).iterator();
        for (JournalFormat.Key key : keys) {
            if (present.next().sum() != key.before().sum()) {
                throw new Halving.Refusal(
                        new PgcmpException("a trigger or a generated column keeps it from being as it was"));
            }
        }
    }

    private KeyEdits reverse(JournalFormat.Key key, Digests present) {
        return new KeyEdits(
                present, key.rows().stream().map(row -> reverse(key, row)).toList());
    }

    private Edit reverse(JournalFormat.Key key, JournalFormat.Row row) {
        Texts old = row.old();
        if (old == null) {
            return new Edit(Edit.Kind.DELETE, Set.of(), key.key().pick(placesInKey), row.now(), null);
        }
        return new Edit(
                row.action() == Edit.Kind.DELETE ? Edit.Kind.INSERT : row.action(),
                row.action() == Edit.Kind.UPDATE ? updatable : stored,
                old,
                row.now(),
                null);
    }

    /** For each key, the digests of the rows that it has in the open transaction. */
    private List<Digests> present(List<JournalFormat.Key> keys) {
        List<Digests> present = new ArrayList<>();
        keys.forEach(key -> present.add(new Digests()));
        List<Texts> values = keys.stream().map(JournalFormat.Key::key).toList();
        Grid grid = new Grid(keys.size());
        for (int i = 0; i < destination.key().size(); i++) {
            grid.add(destination.key().get(i), Texts.column(values, i));
        }
        Copy copy = session.copy("WITH " + grid.compact(session) + " " + new Statements(destination).present(), false);
        for (byte[] line = copy.next(); line != null; line = copy.next()) {
            Texts row = Lines.fields(line);
            present.get(Integer.parseInt(requireNonNull(row.get(0))) - 1)
                    .add(Long.parseLong(requireNonNull(row.get(1))));
        }
        return present;
    }

    private static long sumAfter(JournalFormat.Key key) {
        return key.before().sum()
                + key.rows().stream()
                        .mapToLong(row -> term(row.now()) - term(row.was()))
                        .sum();
    }

    private static long term(@Nullable String digest) {
        return digest == null ? 0 : Digests.mixed(Long.parseLong(digest));
    }
}

package io.pgcmp.internal.io;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/** Sorts any number of small items in bounded memory, by merging sorted runs from a file. Not thread-safe. */
public final class ExternalSort<T> implements Iterable<T> {
    private static final int MAX_RUN_ITEMS = 20_000;

    /** Each run that is being merged takes a chunk of memory. */
    private static final int MAX_MERGED_RUNS = 64;

    private record RunHead<T>(T item, Iterator<T> rest) {}

    private final TempFile tempFile;
    private final SpoolCodec<T> codec;
    private final Comparator<T> order;
    private final List<T> unsorted = new ArrayList<>();
    private final List<Spool<T>> runs = new ArrayList<>();

    public ExternalSort(TempFile tempFile, SpoolCodec<T> codec, Comparator<T> order) {
        this.tempFile = tempFile;
        this.codec = codec;
        this.order = order;
    }

    public void add(T item) {
        unsorted.add(item);
        if (unsorted.size() == MAX_RUN_ITEMS) {
            endRun();
        }
    }

    @Override
    public Iterator<T> iterator() {
        endRun();
        while (runs.size() > MAX_MERGED_RUNS) {
            List<Spool<T>> oldest = runs.subList(0, MAX_MERGED_RUNS);
            Iterator<T> merged = merge(oldest);
            oldest.clear();
            addRun(merged);
        }
        return merge(runs);
    }

    private void endRun() {
        unsorted.sort(order);
        addRun(unsorted.iterator());
        unsorted.clear();
    }

    private void addRun(Iterator<T> sorted) {
        Spool<T> run = new Spool<>(tempFile, codec);
        sorted.forEachRemaining(run::add);
        run.flush();
        runs.add(run);
    }

    private Iterator<T> merge(List<Spool<T>> some) {
        Queue<RunHead<T>> heads = new PriorityQueue<>(Comparator.comparing(RunHead::item, order));
        some.forEach(run -> advance(run.iterator(), heads));
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return !heads.isEmpty();
            }

            @Override
            public T next() {
                RunHead<T> smallest = heads.remove();
                advance(smallest.rest, heads);
                return smallest.item;
            }
        };
    }

    private void advance(Iterator<T> run, Queue<RunHead<T>> heads) {
        if (run.hasNext()) {
            heads.add(new RunHead<>(run.next(), run));
        }
    }
}

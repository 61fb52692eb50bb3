package io.pgcmp.model;

import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** One value for each side, so that logic which holds for both is written once. */
public record Pair<T>(T side1, T side2) {
    public static <T> Pair<T> of(Function<Side, T> value) {
        return new Pair<>(value.apply(Side.ONE), value.apply(Side.TWO));
    }

    public T get(Side side) {
        return side == Side.ONE ? side1 : side2;
    }

    public <R> Pair<R> map(Function<T, R> change) {
        return new Pair<>(change.apply(side1), change.apply(side2));
    }

    public void forEach(Consumer<T> action) {
        action.accept(side1);
        action.accept(side2);
    }

    public boolean both(Predicate<T> test) {
        return test.test(side1) && test.test(side2);
    }

    public boolean either(Predicate<T> test) {
        return test.test(side1) || test.test(side2);
    }

    public boolean same() {
        return side1.equals(side2);
    }
}

package io.pgcmp.model;

/** One of the two servers. Side 1 is the reference, side 2 is under test. */
public enum Side {
    ONE,
    TWO;

    public Side other() {
        return this == ONE ? TWO : ONE;
    }

    @Override
    public String toString() {
        return this == ONE ? "side 1" : "side 2";
    }
}

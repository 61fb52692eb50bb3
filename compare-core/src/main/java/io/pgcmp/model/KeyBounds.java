package io.pgcmp.model;

/** The lowest and the highest value of a key's column, as PostgreSQL's text. */
public record KeyBounds(String lowest, String highest) {}

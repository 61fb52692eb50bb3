package io.pgcmp.internal.catalog;

/**
 * What {@code lc_monetary} makes of the integer that a {@code money} value stores.
 *
 * @param digits how many of its digits come after the decimal point
 * @param printsLikeC whether its text is that of the C locale, in which pgcmp's sessions print
 */
public record MoneyFormat(int digits, boolean printsLikeC) {}

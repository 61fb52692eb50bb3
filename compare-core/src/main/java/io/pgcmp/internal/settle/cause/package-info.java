/**
 * Tells why a confirmed difference came about, from the transactions that wrote its rows. Uses nothing else of
 * {@code settle}.
 */
@NullMarked
package io.pgcmp.internal.settle.cause;

import org.jspecify.annotations.NullMarked;

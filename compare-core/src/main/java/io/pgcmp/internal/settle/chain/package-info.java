/** Follows rows along their update chains, to find a lost row that has been given another key. */
@NullMarked
package io.pgcmp.internal.settle.chain;

import org.jspecify.annotations.NullMarked;

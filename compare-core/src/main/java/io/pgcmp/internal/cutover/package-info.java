/**
 * One go or no-go for a cut-over. {@code CutoverRun} has the order of the checks and says why it is enough; each check
 * is a class that returns findings. Uses {@code run}, {@code watch} and the comparison of definitions.
 */
@NullMarked
package io.pgcmp.internal.cutover;

import org.jspecify.annotations.NullMarked;

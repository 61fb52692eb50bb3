/** Turns arguments into a request, and results into terminal output. Whatever it can do, the library can. */
@NullMarked
package io.pgcmp.cli;

import org.jspecify.annotations.NullMarked;

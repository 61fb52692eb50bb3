/** Watches the servers during a run, and makes it yield to their other work. */
@NullMarked
package io.pgcmp.internal.run.load;

import org.jspecify.annotations.NullMarked;

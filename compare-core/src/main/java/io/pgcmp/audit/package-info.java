/** The options and outcomes of audits. */
@NullMarked
package io.pgcmp.audit;

import org.jspecify.annotations.NullMarked;

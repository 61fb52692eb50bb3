/**
 * The values that callers see: what was asked ({@link io.pgcmp.model.Request}) and what was found ({@link
 * io.pgcmp.model.Result}). Uses no other package.
 */
@NullMarked
package io.pgcmp.model;

import org.jspecify.annotations.NullMarked;

/**
 * The values that callers see: what was asked ({@link io.pgcmp.model.Request}) and what was found ({@link
 * io.pgcmp.model.Result}). All but {@link io.pgcmp.model.PgcmpException} can be shared between threads. Uses only
 * {@code internal.text}.
 */
@NullMarked
package io.pgcmp.model;

import org.jspecify.annotations.NullMarked;

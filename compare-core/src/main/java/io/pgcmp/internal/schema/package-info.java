/**
 * Compares definitions. Each kind of object is one catalog query among this package's resources, whose rows become
 * {@code Definition}s; one rule pairs them by name and compares their attributes. Uses {@code sql} and {@code catalog}.
 */
@NullMarked
package io.pgcmp.internal.schema;

import org.jspecify.annotations.NullMarked;

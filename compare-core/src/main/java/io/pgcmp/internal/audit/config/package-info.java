/** Reads and checks an audit file. */
@NullMarked
package io.pgcmp.internal.audit.config;

import org.jspecify.annotations.NullMarked;

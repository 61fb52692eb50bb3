/** Shares the servers' connections among audits. */
@NullMarked
package io.pgcmp.internal.audit.schedule;

import org.jspecify.annotations.NullMarked;

/** The blocks method: every row is sent, and matched on the client. */
@NullMarked
package io.pgcmp.internal.scan.blocks;

import org.jspecify.annotations.NullMarked;

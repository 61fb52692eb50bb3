/** The guarded statements that repair, its script and undo send to side 2. */
@NullMarked
package io.pgcmp.internal.repair.sql;

import org.jspecify.annotations.NullMarked;

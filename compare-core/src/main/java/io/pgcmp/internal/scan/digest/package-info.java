/** The digest method: sums of row hashes narrow a slice down to the keys that may differ. */
@NullMarked
package io.pgcmp.internal.scan.digest;

import org.jspecify.annotations.NullMarked;

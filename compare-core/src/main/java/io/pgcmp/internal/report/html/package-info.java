/** The report page. */
@NullMarked
package io.pgcmp.internal.report.html;

import org.jspecify.annotations.NullMarked;

/**
 * The end-to-end benchmarks. A suite says which {@code Contender}s race on which {@code Workload}, and what the target
 * is; {@code Bench} runs them in turns, {@code Meter} measures, and {@code Report} prints. Needs Linux's /proc.
 */
@NullMarked
package io.pgcmp.bench;

import org.jspecify.annotations.NullMarked;

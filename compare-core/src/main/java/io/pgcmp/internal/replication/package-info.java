/**
 * Decides from both sides' subscriptions, publications and slots how each table is fed, and reads how far replication
 * has come. No other package reads those catalogs. Uses {@code catalog}.
 */
@NullMarked
package io.pgcmp.internal.replication;

import org.jspecify.annotations.NullMarked;

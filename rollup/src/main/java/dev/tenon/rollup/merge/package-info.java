/**
 * Merge functions: how many records become one value, at ingestion time and at query time alike.
 */
@NullMarked
package dev.tenon.rollup.merge;

import org.jspecify.annotations.NullMarked;

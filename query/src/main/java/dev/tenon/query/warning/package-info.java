/**
 * Finds likely mistakes in definitions that are valid. A schemaless input may have any field, so
 * only its records can show that a name is wrong.
 */
@NullMarked
package dev.tenon.query.warning;

import org.jspecify.annotations.NullMarked;

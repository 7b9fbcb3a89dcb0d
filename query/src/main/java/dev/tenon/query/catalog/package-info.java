/** What exists: an immutable snapshot of every definition, and the form in which it is stored. */
@NullMarked
package dev.tenon.query.catalog;

import org.jspecify.annotations.NullMarked;

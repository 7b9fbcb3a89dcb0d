/** SQL text to an immutable syntax tree. Nothing here knows what a name means. */
@NullMarked
package dev.tenon.query.syntax;

import org.jspecify.annotations.NullMarked;

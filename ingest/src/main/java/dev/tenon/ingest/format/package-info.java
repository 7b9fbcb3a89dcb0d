/** Messages to rows, and rows to messages. */
@NullMarked
package dev.tenon.ingest.format;

import org.jspecify.annotations.NullMarked;

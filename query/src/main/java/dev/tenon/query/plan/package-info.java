/** What a query does, as immutable records, and how EXPLAIN shows that. */
@NullMarked
package dev.tenon.query.plan;

import org.jspecify.annotations.NullMarked;

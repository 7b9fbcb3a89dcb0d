/** Plans a collection whose SELECT joins tables and other collections. */
@NullMarked
package dev.tenon.query.join;

import org.jspecify.annotations.NullMarked;

/** What an operator remembers, whichever runtime keeps it: entries, and ordered entries on top. */
@NullMarked
package dev.tenon.rollup.state;

import org.jspecify.annotations.NullMarked;

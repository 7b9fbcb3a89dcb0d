/** The tables in the system workspace, which show the engine's state. */
@NullMarked
package dev.tenon.query.system;

import org.jspecify.annotations.NullMarked;

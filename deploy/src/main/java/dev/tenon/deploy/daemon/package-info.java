/** Wires a store, a broker, a node, a database and the HTTP API into one running daemon. */
@NullMarked
package dev.tenon.deploy.daemon;

import org.jspecify.annotations.NullMarked;

/** The engine's figures as Micrometer meters. */
@NullMarked
package dev.tenon.query.metrics;

import org.jspecify.annotations.NullMarked;

/** What Tenon is measured against, each tuned as its own users would tune it. */
@NullMarked
package dev.tenon.benchmarks.peer;

import org.jspecify.annotations.NullMarked;

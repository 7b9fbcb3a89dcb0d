/** A real Kafka broker inside this JVM. */
@NullMarked
package dev.tenon.deploy.broker;

import org.jspecify.annotations.NullMarked;

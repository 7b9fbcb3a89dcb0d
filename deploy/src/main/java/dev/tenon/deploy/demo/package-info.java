/** A first look: sample topics, their join, and what to try on it. */
@NullMarked
package dev.tenon.deploy.demo;

import org.jspecify.annotations.NullMarked;

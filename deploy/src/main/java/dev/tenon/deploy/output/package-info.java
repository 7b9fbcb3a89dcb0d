/** Prints results and errors for people, for programs and for spreadsheets. */
@NullMarked
package dev.tenon.deploy.output;

import org.jspecify.annotations.NullMarked;

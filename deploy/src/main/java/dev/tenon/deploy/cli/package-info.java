/** The {@code tenon} command and its subcommands. */
@NullMarked
package dev.tenon.deploy.cli;

import org.jspecify.annotations.NullMarked;

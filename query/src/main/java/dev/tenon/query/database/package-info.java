/** The one door to SQL and its relations, for the HTTP API and the command line. */
@NullMarked
package dev.tenon.query.database;

import org.jspecify.annotations.NullMarked;

/**
 * Carries out statements: changes the catalog and the running jobs together, and reports on them.
 */
@NullMarked
package dev.tenon.query.statement;

import org.jspecify.annotations.NullMarked;

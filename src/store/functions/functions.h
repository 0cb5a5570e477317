/* Adds kwork's own SQL functions to a connection. docs/queries.md describes each. */
#pragma once

#include "store/sql.h"
#include "symbols/symtab.h"

/* ksym() looks in @symbols while that has any, else in the table `symbols`. It may be NULL. */
void functions_register(sqlite3 *db, const struct symtab *symbols);
/*
 * Looks @address up as ksym() does. Gives a name for sqlite3_free(), with the distance from the
 * symbol's start in @offset; or NULL.
 */
char *functions_find_symbol(sqlite3 *db, const struct symtab *symbols, uint64_t address,
			    uint64_t *offset);
/* Closes a connection that has these functions. @db may be NULL. */
void functions_close(sqlite3 *db);

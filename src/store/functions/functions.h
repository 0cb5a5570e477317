/* The SQL functions that kwork-analyze adds: percentile(), median(), nearest_rank() and ksym(). */
#pragma once

#include "store/sql.h"
#include "symbols/symtab.h"

/* ksym() looks in @symbols while that has any, else in the table `symbols`. It may be NULL. */
int functions_register(sqlite3 *db, const struct symtab *symbols, struct error *err);
/* Call this before closing the connection. */
void functions_release(sqlite3 *db);

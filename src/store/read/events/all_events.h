/*
 * The virtual table `events` merges the ev_ tables into the order of the trace, and prints each
 * event's fields as the kernel would. It hands comparisons on to those tables, which seek, and
 * which obey the selection.
 */
#pragma once

#include "store/schema.h"
#include "symbols/symtab.h"

/* Creates temp.events, which hides the stored view. A user's own object of that name, in an older
 * database, stays. @symbols is as for functions_register(). */
int all_events_declare(sqlite3 *db, const struct symtab *symbols, struct error *err);

/* Applies --time and -C to a stored database, through TEMP tables and views that hide its own. */
#pragma once

#include "store/schema.h"
#include "store/write/totals.h"

/* The needed tables of totals: from the sums of whole blocks, and single facts at the edges. */
int narrow_totals(sqlite3 *db, const struct selection *selection, const struct needs *needs,
		  struct error *err);
int narrow_event_tables(sqlite3 *db, const struct needs *needs, struct error *err);
/* Sorts @totals and adds them to the TEMP @table. */
int narrow_append_totals(sqlite3 *db, const char *table, struct totals *totals, struct error *err);

/* The schema in queries/schema/, and which of its tables a piece of SQL needs. */
#pragma once

#include "base/selection.h"
#include "store/needs.h"
#include "store/sql.h"

#define SCHEMA_APPLICATION_ID 0x6b77726b /* "kwrk" */
#define SCHEMA_VERSION 1

/* A database in memory with every fixed table and view, all empty. NULL after a failure. */
sqlite3 *schema_open_empty(struct error *err);
/* Creates the table of totals @name, TEMP or not. */
int schema_create_totals(sqlite3 *db, const char *name, bool temporary, struct error *err);
/* Hides the stored views behind this version's own, which show only @selection. */
int schema_create_temporary_views(sqlite3 *db, const struct selection *selection,
				  struct error *err);

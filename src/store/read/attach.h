/*
 * Shows a second connection as a schema of the first. SQLite's own ATTACH would see only what the
 * file stores, and not the selection, the derived tables or the tables that seek.
 */
#pragma once

#include "store/sql.h"

/* This is SQLite's usual limit. */
#define MOST_ATTACHED 10

/* @source must be closed after @db. */
int attach_mirror(sqlite3 *db, const char *schema, sqlite3 *source, struct error *err);

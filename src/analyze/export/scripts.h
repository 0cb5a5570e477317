/* The SQL beside an export's tables: schema.sql, and the typed views of duckdb.sql and spark.sql.
 */
#pragma once

#include "analyze/export/folder.h"
#include "store/sql.h"

/*
 * Adds the list of columns @own, which may be NULL, to a partitioned folder's schema.sql, and gives
 * the folder's whole list, or NULL. A column has its place there before any file uses it.
 */
sqlite3 *scripts_settle_columns(const struct export_folder *folder, sqlite3 *own,
				struct error *err);
/* Writes all three of a plain folder. */
int scripts_write_plain(const struct export_folder *folder, sqlite3 *columns, struct error *err);
/* Declares the views of what a partitioned folder now holds. */
int scripts_write_partitioned(const struct export_folder *folder, struct error *err);

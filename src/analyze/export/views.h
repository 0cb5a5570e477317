/* duckdb.sql and spark.sql declare a typed view of each table, so that no engine has to guess. */
#pragma once

#include "analyze/export/folder.h"
#include "store/sql.h"

int views_write(const struct export_folder *folder, sqlite3 *columns, struct error *err);

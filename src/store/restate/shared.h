/*
 * SQLite copies a CTE that is read twice into a table, and an overlap join of two such tables is
 * quadratic. In such a statement, a CTE that only picks rows and columns of a seeking table is
 * marked NOT MATERIALIZED.
 */
#pragma once

#include "store/sql.h"

void shared_restate(sqlite3 *db, const char *sql, struct buffer *changed);

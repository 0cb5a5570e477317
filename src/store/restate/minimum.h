/*
 * Makes `min(start_ns) ... WHERE start_ns > x` stop at its first row even if the column can be
 * NULL.
 *
 * SQLite asks a virtual table for the order that min() wants only if the column is declared NOT
 * NULL, and to declare that falsely would change other answers. So each such column of time has a
 * hidden twin, with the same values, that is declared so. The twin is put in as the argument of
 * min() alone, which skips NULLs either way.
 */
#pragma once

#include "store/sql.h"

void minimum_restate(sqlite3 *db, const char *sql, struct buffer *changed);

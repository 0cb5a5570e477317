/*
 * SQLite shows a seeking table only plain comparisons of its columns. People also type other forms
 * of the same questions, so a user's query is stated again, with the same results, in a form that
 * seeks.
 *
 *   implied.h   adds the comparisons that a condition implies
 *   shared.h    keeps a CTE that is read twice from being copied into a table that cannot seek
 *   minimum.h   lets min() of a column with NULLs stop at its first row
 *   tokens.h    the words of a statement
 */
#pragma once

#include "store/sql.h"

/* May replace *@statement, before it is bound, by one with the same results and column names. */
void restate_to_seek(sqlite3_stmt **statement);

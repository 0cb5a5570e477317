/*
 * Adds to a condition of a WHERE or an ON the plain comparisons that follow from it:
 *
 *   typed                                  added
 *   t.start_ns + t.duration_ns > x         AND t.end_ns >= x
 *   max(t.start_ns, a) < min(t.end_ns, b)  AND t.start_ns <= b AND a <= t.end_ns ...
 *
 * The condition stays, so what is added need only hold wherever the condition does, given that
 * times are numbers.
 */
#pragma once

#include "store/sql.h"

void implied_restate(sqlite3 *db, const char *sql, struct buffer *changed);

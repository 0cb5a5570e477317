/* SQL functions that put numbers into words, for reports that write sentences. */
#pragma once

#include "store/sql.h"

/* format_duration(ns), format_time(ns) and format_priority(kernel priority). NULL stays NULL. */
int wording_register(sqlite3 *db, struct error *err);

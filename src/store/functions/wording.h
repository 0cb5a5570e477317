/* These SQL functions put numbers into words, for reports that write sentences. */
#pragma once

#include "store/sql.h"

/* Adds format_duration(ns), format_time(ns) and format_priority(prio). Each keeps NULL as NULL. */
int wording_register(sqlite3 *db, struct error *err);

/*
 * Decides which views and ev_ tables are replaced by seeking tables (store/seek/seek.h).
 *
 * A full scan is somewhat slower through a virtual table, so one is made only where it may pay:
 * if the user's own SQL names one of its columns of time, or if --time selects a small part of a
 * stored trace. The built-in reports are written to read what they need and no more.
 */
#pragma once

#include "store/read/database.h"

/* Adds to @needs what lets the tables of a raw trace seek. */
void seek_policy_need(struct needs *needs);
/* Call this once the TEMP views and the derived tables are there. */
int seek_policy_apply(const struct database *database, struct needs *needs, struct error *err);

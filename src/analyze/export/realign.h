/* Older releases gave each trace's files that trace's own columns, so a folder's may disagree. */
#pragma once

#include "analyze/export/folder.h"
#include "store/sql.h"

/* Rewrites each file whose columns are not in the order of the list @columns. No value changes. */
int realign_folder(const struct export_folder *folder, sqlite3 *columns, struct error *err);

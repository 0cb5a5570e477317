/* Which tables of a trace are exported, and their rows as CSV. */
#pragma once

#include "analyze/export/folder.h"
#include "analyze/io/session.h"

/* Asks for the tables of --table, or for all, before @session opens. */
int tables_need(struct session *session, struct error *err);
/* Lists those that the open @session has. `meta` goes last, as the sign of a whole trace. */
int tables_list(const struct session *session, struct word_list *tables, struct error *err);
/*
 * Writes @table with the columns that the list @columns has for it. @partition is NULL in a plain
 * folder. It gives the number of files written, which is 0 or 1, or else -1.
 */
int table_write(const struct export_folder *folder, const char *partition, sqlite3 *db,
		const char *table, sqlite3 *columns, struct error *err);

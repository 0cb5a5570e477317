/* Opens a raw trace or an imported database as a connection that is ready for queries. */
#pragma once

#include "store/write/load.h"

struct database {
	sqlite3 *db;
	unsigned version;   /* the version of the schema in the file */
	struct file loaded; /* It holds a raw trace's tables. For a stored database, fd is -1. */
	struct symtab symbols;
	bool skips_stored_events; /* See schema_load_without_all_events(). */
};

bool input_is_database(const struct input *input);
/*
 * The connection is read-only but for TEMP objects, and shows only options->selection. Only the
 * tables in @needs may be read. @input must outlive it, and it must not move. Call database_close()
 * even after a failure.
 */
int database_open(struct database *database, const struct input *input,
		  const struct load_options *options, struct needs *needs, struct error *err);
int database_roll_back(const struct database *database, const char *savepoint, struct error *err);
void database_close(struct database *database);

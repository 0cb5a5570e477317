/*
 * A connection that tells what a statement reads. Each declared table is an empty virtual table
 * there. SQLite cannot plan a read of a virtual table without asking it how, and it names the
 * columns that it wants when it asks. So preparing a statement reveals all that it reads, however
 * the statement reaches it, and nothing that the planner has found it can leave out.
 */
#pragma once

#include "store/schema.h"

struct probe_listener {
	/* Bit N of @columns stands for column N. With @in_part, the view _loaded_TABLE is read. */
	bool (*on_read)(struct needs *needs, const struct schema_table *table, uint64_t columns,
			bool in_part);
	struct needs *needs;
};

/* Gives NULL after a failure. A statement fails for lack of memory if `on_read` gives false. */
sqlite3 *probe_open(struct probe_listener listener, struct error *err);
/*
 * Prepares the statements in @sql, and runs those that give no rows, so that later ones find the
 * TEMP objects that they make. Gives the text from the first statement that fails, or else "".
 */
const char *probe_statements(sqlite3 *probe, const char *sql);

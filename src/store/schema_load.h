/*
 * Lets SQLite load a schema of very many tables in linear time. It asks for at most 1,024 bytes for
 * its hash of their names, which makes that time quadratic. But it uses all of the block that its
 * allocator gives, so ours gives a larger one.
 */
#pragma once

#include "store/sql.h"

/* The stored view `events` unites this many queries at one level. SQLite allows 500. */
#define MOST_UNITED 400

/* Call it before SQLite is first used. Without it, as in the extension, a load is only slower. */
void schema_load_configure(void);
/* Makes SQLite read @schema now, if that is new or has changed. */
int schema_load(sqlite3 *db, const char *schema, struct error *err);
/*
 * Does the same for `main`, which must be as our writer left it. If the stored view `events` unites
 * hundreds of tables, it is left out, since it would take more memory than all of them. It stays in
 * sqlite_schema. Gives false if the schema is still to be loaded.
 */
bool schema_load_without_all_events(sqlite3 *db);

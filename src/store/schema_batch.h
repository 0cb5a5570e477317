/*
 * Declares many views or virtual tables at once. Each CREATE reads the whole of its sqlite_schema,
 * so thousands would take minutes. This writes the rows of sqlite_schema instead, in the way of
 * https://sqlite.org/lang_altertable.html#otheralter. A virtual table is connected at its first
 * use.
 */
#pragma once

#include "store/sql.h"

/* A zeroed one is empty. */
struct schema_batch {
	struct buffer rows; /* the type, name and SQL of each, all ending with a NUL */
};

/* The view shows the rows of main.@name that meet @condition. */
void schema_batch_add_view(struct schema_batch *batch, const char *name, const char *condition);
void schema_batch_add_virtual(struct schema_batch *batch, const char *name, const char *module);
/* Each takes the place of any view of its name in @schema. */
int schema_batch_declare(struct schema_batch *batch, sqlite3 *db, const char *schema,
			 struct error *err);

static inline void schema_batch_free(struct schema_batch *batch)
{
	buffer_free(&batch->rows);
}

/*
 * _lookup('tasks.comm', id) gives that column of a stored table's row, or NULL if there is no such
 * row. It remembers recent values, so in a long result it is quicker than a join.
 */
#include <stdlib.h>

#include "store/functions/definitions.h"

#define RECENT_VALUES 1024

/* Each call in a statement has one. */
struct lookup {
	sqlite3_stmt *row;
	struct recent_value {
		int64_t id;
		sqlite3_value *value; /* NULL if the slot is empty */
		const char *text;     /* that of `value`, or NULL if it is of another type */
		int size;
	} recent[RECENT_VALUES];
};

static void free_lookup(void *data)
{
	struct lookup *lookup = data;

	for (size_t i = 0; i < RECENT_VALUES; i++)
		sqlite3_value_free(lookup->recent[i].value);
	sqlite3_finalize(lookup->row);
	free(lookup);
}

/* Gives NULL after a failure. */
static struct lookup *start_lookup(sqlite3 *db, sqlite3_value *name, struct error *err)
{
	const char *table = (const char *)sqlite3_value_text(name) ?: "";
	const char *dot = strchrnul(table, '.');
	sqlite3_stmt *row =
		sql_prepare(db, err, "SELECT t.\"%w\" FROM main.\"%.*w\" AS t WHERE id = ?",
			    dot + !!*dot, (int)(dot - table), table);
	struct lookup *lookup = row ? allocate(1, sizeof(*lookup)) : NULL;

	if (lookup)
		lookup->row = row;
	return lookup;
}

static void remember(struct recent_value *recent, int64_t id, sqlite3_value *value)
{
	sqlite3_value_free(recent->value);
	*recent = (struct recent_value){ .id = id, .value = allocated(sqlite3_value_dup(value)) };
	if (sqlite3_value_type(value) != SQLITE_TEXT)
		return;
	recent->text = (const char *)sqlite3_value_text(recent->value);
	recent->size = sqlite3_value_bytes(recent->value);
}

static inline int give_value(sqlite3_context *context, struct lookup *lookup, sqlite3_value *key,
			     struct error *err)
{
	if (sqlite3_value_type(key) != SQLITE_INTEGER)
		return 0;

	int64_t id = sqlite3_value_int64(key);
	struct recent_value *recent = &lookup->recent[(uint64_t)id % RECENT_VALUES];

	if (unlikely(!recent->value || recent->id != id)) {
		sqlite3_reset(lookup->row);
		sqlite3_bind_int64(lookup->row, 1, id);

		int status = sql_step(lookup->row, err);

		if (status <= 0)
			return status;
		remember(recent, id, sqlite3_column_value(lookup->row, 0));
	}
	/* Text that is given as a value would get new memory each time. */
	if (recent->text)
		sqlite3_result_text(context, recent->text, recent->size, SQLITE_TRANSIENT);
	else
		sqlite3_result_value(context, recent->value);
	return 0;
}

void lookup_value(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	sqlite3 *db = sqlite3_context_db_handle(context);
	struct lookup *kept = sqlite3_get_auxdata(context, 0);
	struct error err;
	struct lookup *lookup = kept ?: start_lookup(db, arguments[0], &err);

	(void)count;
	if (!lookup || give_value(context, lookup, arguments[1], &err) < 0) {
		sqlite3_result_error(context, err.message, -1);
		sqlite3_result_error_code(context, sqlite3_errcode(db));
	}
	/* This comes last, since SQLite may free it at once. */
	if (lookup && !kept)
		sqlite3_set_auxdata(context, 0, lookup, free_lookup);
}

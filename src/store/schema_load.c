#include "store/schema_load.h"

#include "store/schema.h"

/* This is SQLITE_MALLOC_SOFT_LIMIT. */
#define LARGEST_ASKED 1024
/* SQLite asks again once it has two names to a bucket. An odd count spreads its hashes best. */
#define BUCKET_SIZE 16
#define FIRST_BUCKETS 1021
#define LATER_BUCKETS 131071

static void *(*usual_malloc)(int size);
/* It is 0 outside a load. Any other block of that size merely gets room that it does not use. */
static _Thread_local int next_buckets;

static void *generous_malloc(int size)
{
	if (size == LARGEST_ASKED && next_buckets) {
		size = next_buckets * BUCKET_SIZE;
		next_buckets = LATER_BUCKETS;
	}
	return usual_malloc(size);
}

void schema_load_configure(void)
{
	sqlite3_mem_methods methods;

	sqlite3_config(SQLITE_CONFIG_GETMALLOC, &methods);
	usual_malloc = methods.xMalloc;
	methods.xMalloc = generous_malloc;
	sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
}

int schema_load(sqlite3 *db, const char *schema, struct error *err)
{
	next_buckets = FIRST_BUCKETS;

	int status = sql_run(db, err, "SELECT 1 FROM \"%w\".sqlite_schema LIMIT 1", schema);

	next_buckets = 0;
	return status;
}

/*
 * A lower limit makes that view fail to parse, and a writable schema passes over what fails. That
 * could hide damage, so a strict load must first get as far as the view, which is the last object.
 */
bool schema_load_without_all_events(sqlite3 *db)
{
	int usual_limit = sqlite3_limit(db, SQLITE_LIMIT_COMPOUND_SELECT, MOST_UNITED - 1);
	struct error err = { 0 };
	int status = schema_load(db, "main", &err);

	if (status < 0 && strstr(err.message, "(" ALL_EVENTS ") - too many terms")) {
		sqlite3_db_config(db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
		status = schema_load(db, "main", &err);
		sqlite3_db_config(db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 0, NULL);
	}
	sqlite3_limit(db, SQLITE_LIMIT_COMPOUND_SELECT, usual_limit);
	return status == 0;
}

/*
 * The registry of tables and views. They are declared in queries/schema/, where tables.sql explains
 * the members below, and the build turns those files into these arrays.
 */
#pragma once

#include "base/selection.h"
#include "model/facts.h"
#include "store/needs.h"
#include "store/sql.h"

#define SCHEMA_APPLICATION_ID 0x6b77726b /* "kwrk" */
/* This and the name of a table that is readable in part make the name of its view. */
#define LOADED_PREFIX "_loaded_"

/* The build checks each table of facts against its struct. */
#define MOST_FACT_INTEGERS 24
#define CHECK_FACT(type, integers, texts)                                                          \
	_Static_assert((integers) <= MOST_FACT_INTEGERS &&                                         \
			       (sizeof(type) - (texts) * sizeof(char *)) / 8 == (integers),        \
		       #type " does not match its table")

struct event;
struct loader;
struct totals;

typedef void (*watcher_function)(struct loader *loader, const struct event *event);

struct schema_column {
	const char *name;
	const char *references; /* It holds ids of that table, or this is NULL. */
};

struct schema_table {
	const char *name;
	const char *definition; /* what follows the name in CREATE TABLE */
	const struct schema_column *columns;
	size_t column_count;
	unsigned version;
	const char *needs; /* names or patterns with spaces between them, or NULL */
	bool is_always, is_in_summaries, is_only_in_summaries, is_numbered_on_demand,
		is_readable_in_part;

	/* The rest is the producer. What does not apply is zero. */
	bool is_facts;
	enum fact_kind fact_kind;
	size_t fact_integers;
	const struct schema_table *summed;
	void (*sum)(struct totals *totals, const void *fact);
	watcher_function watch;
	void (*fill)(struct loader *loader);
};

/* What the clause `seeks` says of a view. Lists of columns have spaces between the names. */
struct view_seeking {
	const char
		*query; /* the view's SELECT with the fact's id put first; NULL if it cannot seek */
	const char *facts;
	const char *times, *never_null;
	const char *totals; /* Their blocks cover the times. It may be NULL. */
	bool is_in_order;
	bool shows_id; /* The view's column `id` is the fact's. */
};

struct schema_view {
	const char *name;
	const char *definition; /* what follows the name in CREATE VIEW */
	unsigned version;
	const char *text_columns; /* names with spaces between them, or NULL */
	struct view_seeking seeking;
	const char *const *parts; /* The views that it unites, and then NULL; or else NULL. */
};

/* Both arrays end with an entry that has no name. */
extern const struct schema_table schema_tables[];
extern const struct schema_view schema_views[];
extern const size_t schema_table_count;
/* the highest version of any table or view */
extern const unsigned schema_version;

/* Each gives NULL if no such name is declared. */
const struct schema_table *schema_find_table(const char *name);
const struct schema_view *schema_find_view(const char *name);
/* Creates an empty TEMP copy of the declared table @name, which hides the stored one. */
int schema_create_temporary(sqlite3 *db, const char *name, struct error *err);
/* Makes sure of a TEMP copy with the stored rows, which may then be changed. */
int schema_copy_to_temporary(sqlite3 *db, const char *name, struct error *err);
/* Gives an INSERT into the TEMP copy of @table, with a parameter for each column; or NULL. */
sqlite3_stmt *schema_prepare_insert(sqlite3 *db, const struct schema_table *table,
				    struct error *err);
/* Declares @view as a TEMP view, unless its name has a TEMP object already. */
int schema_declare_view(sqlite3 *db, const struct schema_view *view, struct error *err);
/* Whether the file has a table or a view @name. */
bool schema_stores(sqlite3 *db, const char *name);
/* Whether the file is older than @view, and has an object of the user's under that name. */
bool schema_view_is_users(sqlite3 *db, const struct schema_view *view);
/*
 * Call this before preparing a user's statement. If it creates a TEMP object, it gets the name even
 * if that is held by the TEMP copy of a user's view, or of a view that the first schema lacked.
 * A seeking table also gives way as the view or the stored table behind it would.
 */
void schema_yield_name(sqlite3 *db, const char *statement);

/* The view of all events differs from trace to trace, so the registry has only its name and age. */
#define ALL_EVENTS "events"
extern const struct schema_view all_events_view;

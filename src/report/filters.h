/*
 * The filters on names, tasks and classes. Every report applies them through these SQL functions,
 * so what it means to match is decided here alone:
 *
 *   name_matches(NAME, ...)   is true if any of the names matches one of :names, or if there are
 *                             none. An integer after a name is its number, as names.h describes.
 *   task_matches(PID, TID)    is true if the task passes :pid and :tid, where they are given.
 *   class_matches(CLASS)      is true if the class is among :kwork, or else the default classes.
 *   class_place(CLASS)        is the class's place in that list, counted from 0, or NULL.
 */
#pragma once

#include "base/containers/map.h"
#include "report/names.h"
#include "report/query.h"
#include "store/sql.h"

struct word_list {
	const char **items;
	size_t count, capacity;
};

/* Zeroed, the filters pass every name and task. */
struct filters {
	struct word_list names, classes;
	struct wanted_names wanted; /* what `names` stand for */
	struct map pids, tids;
	struct arena arena;
};

/* Defines the functions on @db. They use @filters as it is when they are called. */
void filters_register(struct filters *filters, sqlite3 *db);
/* Replaces the contents of @filters. @default_classes may be NULL for those of `report`. */
int filters_read(struct filters *filters, sqlite3 *db, const struct parameters *parameters,
		 const char *default_classes, struct error *err);
/* @name may be NULL, and @number NO_VALUE. */
bool filters_pass_name(const struct filters *filters, const char *name, int64_t number);
/* Either may be NO_VALUE. A task of an unknown process is taken for a process of its own. */
bool filters_pass_task(const struct filters *filters, int64_t pid, int64_t tid);
void filters_free(struct filters *filters);

/*
 * Appends the items of @list, a JSON array, as strings in @arena. Any other value is one item, and
 * NULL is none. The caller frees words->items.
 */
int word_list_read(struct word_list *words, sqlite3 *db, const struct cell *list,
		   struct arena *arena, struct error *err);

#include "report/filters.h"

#include <stdlib.h>

#include "base/parse.h"
#include "catalog/class_list.h"
#include "report/statement.h"

int word_list_read(struct word_list *words, sqlite3 *db, const struct cell *list,
		   struct arena *arena, struct error *err)
{
	if (!list || list->type == CELL_NULL)
		return 0;

	SCOPED_STATEMENT *rows =
		sql_prepare(db, err,
			    "SELECT value FROM json_each(iif(json_valid(?1) AND ?1 GLOB "
			    "'[[]*', ?1, json_array(?1))) WHERE value NOT NULL");
	int status;

	if (!rows)
		return -1;
	statement_bind(rows, 1, list);
	while ((status = sql_step(rows, err)) > 0)
		*array_push(words) = arena_strdup(arena, sql_text(rows, 0));
	return status;
}

static int read_ids(struct map *ids, sqlite3 *db, const struct cell *list, struct arena *arena,
		    struct error *err)
{
	SCOPED(scoped_free) struct word_list words = { 0 };
	int status = word_list_read(&words, db, list, arena, err);
	int64_t id;

	/* A word that is no number still makes a filter, which no task passes. */
	for (size_t i = 0; i < words.count; i++)
		map_put(ids, (uint64_t)(parse_integer(words.items[i], &id) ? id : INT64_MAX), ids);
	return status;
}

static int add_default_classes(struct word_list *names, const char *declared, struct error *err)
{
	struct class_list list = { 0 };

	if (!declared)
		class_list_add_defaults(&list, USE_RUNS);
	else if (class_list_parse(&list, declared, USE_MEASURES, err) < 0)
		return error_prefix(err, "the directive 'classes'");
	for (size_t i = 0; i < list.count; i++)
		*array_push(names) = list.items[i]->name;
	return 0;
}

int filters_read(struct filters *filters, sqlite3 *db, const struct parameters *parameters,
		 const char *default_classes, struct error *err)
{
	const struct cell *names =
		parameters_get(parameters, "names") ?: parameters_get(parameters, "name");
	const struct cell *classes = parameters_get(parameters, "kwork");
	struct arena *arena = &filters->arena;

	filters_free(filters);
	if (word_list_read(&filters->names, db, names, arena, err) < 0 ||
	    read_ids(&filters->pids, db, parameters_get(parameters, "pid"), arena, err) < 0 ||
	    read_ids(&filters->tids, db, parameters_get(parameters, "tid"), arena, err) < 0)
		return -1;
	for (size_t i = 0; i < filters->names.count; i++)
		if (wanted_names_add(&filters->wanted, db, filters->names.items[i], arena, err) < 0)
			return -1;
	return value_is_on(classes) ? word_list_read(&filters->classes, db, classes, arena, err)
				    : add_default_classes(&filters->classes, default_classes, err);
}

/* Gives -1 if @word, which may be NULL, is not there. */
static int place_of(const struct word_list *words, const char *word)
{
	for (size_t i = 0; word && i < words->count; i++)
		if (!strcmp(words->items[i], word))
			return (int)i;
	return -1;
}

bool filters_pass_name(const struct filters *filters, const char *name, int64_t number)
{
	return !filters->names.count || wanted_names_match(&filters->wanted, name, number);
}

static bool passes_ids(const struct map *ids, int64_t id)
{
	return !ids->count || map_get(ids, (uint64_t)id);
}

bool filters_pass_task(const struct filters *filters, int64_t pid, int64_t tid)
{
	return passes_ids(&filters->pids, pid == NO_VALUE ? tid : pid) &&
	       passes_ids(&filters->tids, tid);
}

static void name_matches(sqlite3_context *context, int count, sqlite3_value **values)
{
	bool matches = false;

	for (int i = 0; i < count && !matches; i++) {
		const char *name = (const char *)sqlite3_value_text(values[i]);
		bool has_number =
			i + 1 < count && sqlite3_value_type(values[i + 1]) == SQLITE_INTEGER;

		matches =
			filters_pass_name(sqlite3_user_data(context), name,
					  has_number ? sqlite3_value_int64(values[++i]) : NO_VALUE);
	}
	sqlite3_result_int(context, matches);
}

static void task_matches(sqlite3_context *context, int count, sqlite3_value **ids)
{
	(void)count;
	sqlite3_result_int(context,
			   filters_pass_task(sqlite3_user_data(context), sql_value_integer(ids[0]),
					     sql_value_integer(ids[1])));
}

static int place_of_class(sqlite3_context *context, sqlite3_value *class)
{
	const struct filters *filters = sqlite3_user_data(context);

	return place_of(&filters->classes, (const char *)sqlite3_value_text(class));
}

static void class_matches(sqlite3_context *context, int count, sqlite3_value **class)
{
	(void)count;
	sqlite3_result_int(context, place_of_class(context, *class) >= 0);
}

static void class_place(sqlite3_context *context, int count, sqlite3_value **class)
{
	int place = place_of_class(context, *class);

	(void)count;
	if (place >= 0)
		sqlite3_result_int(context, place);
}

static const struct work_class *class_named(sqlite3_value *name)
{
	return class_find((const char *)sqlite3_value_text(name) ?: "");
}

static void class_is_of_spans(sqlite3_context *context, int count, sqlite3_value **name)
{
	(void)count;
	sqlite3_result_int(context, class_named(*name) && class_named(*name)->kind == KIND_SPAN);
}

static void class_is_per_cpu(sqlite3_context *context, int count, sqlite3_value **name)
{
	(void)count;
	sqlite3_result_int(context, !class_named(*name) || !class_named(*name)->sums_over_cpus);
}

static void class_is_recorded_by_default(sqlite3_context *context, int count, sqlite3_value **name)
{
	(void)count;
	sqlite3_result_int(context, class_named(*name) &&
					    class_is_in_all(class_named(*name), USE_RECORDING));
}

void filters_register(struct filters *filters, sqlite3 *db)
{
	static const struct {
		const char *name;
		int arguments;
		void (*call)(sqlite3_context *context, int count, sqlite3_value **values);
	} functions[] = {
		{ "name_matches", -1, name_matches },
		{ "task_matches", 2, task_matches },
		{ "class_matches", 1, class_matches },
		{ "class_place", 1, class_place },
		{ "class_is_of_spans", 1, class_is_of_spans },
		{ "class_is_per_cpu", 1, class_is_per_cpu },
		{ "class_is_recorded_by_default", 1, class_is_recorded_by_default },
	};

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (sqlite3_create_function(db, functions[i].name, functions[i].arguments,
					    SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
					    filters, functions[i].call, NULL, NULL) != SQLITE_OK)
			memory_exhausted();
}

void filters_free(struct filters *filters)
{
	free(filters->names.items);
	free(filters->wanted.items);
	free(filters->classes.items);
	map_free(&filters->pids);
	map_free(&filters->tids);
	arena_free(&filters->arena);
	*filters = (struct filters){ 0 };
}

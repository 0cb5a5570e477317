#include "store/functions/functions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "store/functions/definitions.h"

const struct table_function *const table_functions[] = { &wait_chain, &cpu_holders, NULL };

struct sample_set {
	ARRAY(double) values;
	double percent;
};

static void collect(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct sample_set *set = allocated(sqlite3_aggregate_context(context, sizeof(*set)));
	int type = sqlite3_value_numeric_type(arguments[0]);
	double percent = count > 1 ? sqlite3_value_double(arguments[1]) : 50;

	if (count > 1 && (sqlite3_value_numeric_type(arguments[1]) > SQLITE_FLOAT ||
			  !(percent >= 0 && percent <= 100))) {
		sqlite3_result_error(context, "percentile() takes a percentage from 0 to 100", -1);
	} else if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
		sqlite3_result_error(context, "percentile() and median() take numbers", -1);
	} else if (type != SQLITE_NULL) {
		*array_push(&set->values) = sqlite3_value_double(arguments[0]);
		set->percent = percent;
	}
}

static int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

/* Interpolates between the two nearest values, as SQLite's own percentile() and NumPy do. */
static double interpolate(const double *values, size_t count, double percent)
{
	double place = percent * (double)(count - 1) / 100;
	size_t below = (size_t)place, above = MIN(below + 1, count - 1);

	return values[below] + (values[above] - values[below]) * (place - (double)below);
}

/* The function's user data says whether it takes the nearest rank. */
static void give_percentile(sqlite3_context *context)
{
	struct sample_set *set = sqlite3_aggregate_context(context, 0);

	if (!set || !set->values.count)
		return;

	SCOPED(scoped_free) double *values = set->values.items;
	size_t count = set->values.count;

	qsort(values, count, sizeof(*values), compare_doubles);

	double value = sqlite3_user_data(context) ? values[nearest_rank(set->percent, count)]
						  : interpolate(values, count, set->percent);

	if (fabs(value) < 0x1p53 && value == floor(value))
		sqlite3_result_int64(context, (int64_t)value);
	else
		sqlite3_result_double(context, value);
}

#define SYMBOL_QUERY                                                                               \
	"SELECT name, ?1 - address, size FROM symbols WHERE address <= ?1 ORDER BY address DESC"

/* A connection keeps the query once it has been prepared. This finds it, or gives NULL. */
static sqlite3_stmt *kept_symbol_query(sqlite3 *db)
{
	sqlite3_stmt *statement = NULL;

	while ((statement = sqlite3_next_stmt(db, statement)))
		if (sqlite3_sql(statement) && !strcmp(sqlite3_sql(statement), SYMBOL_QUERY))
			break;
	return statement;
}

char *functions_find_symbol(sqlite3 *db, const struct symtab *symbols, uint64_t address,
			    uint64_t *offset)
{
	if (symbols && symbols->symbols.count) {
		const struct symbol *symbol = symtab_find(symbols, address);

		*offset = symbol ? address - symbol->address : 0;
		return symbol ? sqlite3_mprintf("%s", symbol->name) : NULL;
	}

	sqlite3_stmt *query = kept_symbol_query(db);
	char *name = NULL;

	if (!query && sqlite3_prepare_v2(db, SYMBOL_QUERY, -1, &query, NULL) != SQLITE_OK)
		return NULL;
	sqlite3_bind_int64(query, 1, (int64_t)address);
	if (sqlite3_step(query) == SQLITE_ROW && sql_text(query, 0)) {
		*offset = (uint64_t)sql_integer(query, 1);
		if (*offset < (uint64_t)sql_integer(query, 2))
			name = sqlite3_mprintf("%s", sql_text(query, 0));
	}
	sqlite3_reset(query);
	return name;
}

static void ksym(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	uint64_t address = (uint64_t)sqlite3_value_int64(arguments[0]), offset;

	(void)count;
	/* Text traces hold names where binary ones hold addresses. */
	if (sqlite3_value_type(arguments[0]) != SQLITE_INTEGER) {
		sqlite3_result_value(context, arguments[0]);
		return;
	}

	char *name = functions_find_symbol(sqlite3_context_db_handle(context),
					   sqlite3_user_data(context), address, &offset);

	sqlite3_result_text(context,
			    name ? name : sqlite3_mprintf("0x%llx", (unsigned long long)address),
			    -1, sqlite3_free);
}

/* The function's user data is one of the word_ functions. */
static void give_words(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	char *(*word)(int64_t) = (char *(*)(int64_t))sqlite3_user_data(context);

	(void)count;
	if (sqlite3_value_type(arguments[0]) != SQLITE_NULL)
		sqlite3_result_text(context, allocated(word(sqlite3_value_int64(arguments[0]))), -1,
				    sqlite3_free);
}

void functions_register(sqlite3 *db, const struct symtab *symbols)
{
	const struct sql_function {
		const char *name;
		int argument_count;
		const void *user_data;
		void (*call)(sqlite3_context *context, int count, sqlite3_value **arguments);
		void (*end)(sqlite3_context *context); /* Only an aggregate has one. */
	} functions[] = {
		{ "percentile", 2, NULL, collect, give_percentile },
		{ "median", 1, NULL, collect, give_percentile },
		{ "nearest_rank", 2, "nearest", collect, give_percentile },
		{ "distributions", 5, NULL, distributions_collect, distributions_give },
		{ "ksym", 1, symbols, ksym, NULL },
		{ "format_duration", 1, (const void *)word_duration, give_words, NULL },
		{ "format_time", 1, (const void *)word_time, give_words, NULL },
		{ "format_priority", 1, (const void *)word_priority, give_words, NULL },
	};

	for (const struct sql_function *one = functions; one < functions + ARRAY_SIZE(functions);
	     one++)
		if (sqlite3_create_function(db, one->name, one->argument_count,
					    SQLITE_UTF8 | SQLITE_DETERMINISTIC,
					    (void *)one->user_data, one->end ? NULL : one->call,
					    one->end ? one->call : NULL, one->end))
			memory_exhausted();
	for (const struct table_function *const *function = table_functions; *function; function++)
		table_function_register(db, *function);
}

void functions_close(sqlite3 *db)
{
	if (db)
		sqlite3_finalize(kept_symbol_query(db));
	sqlite3_close(db);
}

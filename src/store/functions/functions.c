#include "store/functions/functions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "store/functions/distributions.h"
#include "store/functions/walks.h"
#include "store/functions/wording.h"

struct sample_set {
	ARRAY(double) values;
	double percent;
};

static void collect(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct sample_set *set = sqlite3_aggregate_context(context, sizeof(*set));
	int type = sqlite3_value_numeric_type(arguments[0]);
	double percent = count > 1 ? sqlite3_value_double(arguments[1]) : 50;

	if (count > 1 && (sqlite3_value_numeric_type(arguments[1]) > SQLITE_FLOAT ||
			  !(percent >= 0 && percent <= 100))) {
		sqlite3_result_error(context, "percentile() takes a percentage from 0 to 100", -1);
	} else if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
		sqlite3_result_error(context, "percentile() and median() take numbers", -1);
	} else if (type != SQLITE_NULL) {
		double *slot = set ? array_push(&set->values) : NULL;

		if (!slot) {
			sqlite3_result_error_nomem(context);
			return;
		}
		*slot = sqlite3_value_double(arguments[0]);
		set->percent = percent;
	}
}

static int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static void give_number(sqlite3_context *context, double value)
{
	if (fabs(value) < 0x1p53 && value == floor(value))
		sqlite3_result_int64(context, (int64_t)value);
	else
		sqlite3_result_double(context, value);
}

/* Gives the set in rising order, or NULL if it is empty. The caller frees its values. */
static struct sample_set *sorted_set(sqlite3_context *context)
{
	struct sample_set *set = sqlite3_aggregate_context(context, 0);

	if (!set || !set->values.count)
		return NULL;
	qsort(set->values.items, set->values.count, sizeof(double), compare_doubles);
	return set;
}

/* Interpolates between the two nearest values, as SQLite's own percentile() and NumPy do. */
static void give_interpolated(sqlite3_context *context)
{
	struct sample_set *set = sorted_set(context);

	if (!set)
		return;

	const double *values = set->values.items;
	double place = set->percent * (double)(set->values.count - 1) / 100;
	size_t below = (size_t)place, above = MIN(below + 1, set->values.count - 1);

	give_number(context,
		    values[below] + (values[above] - values[below]) * (place - (double)below));
	free(set->values.items);
}

static void give_nearest_rank(sqlite3_context *context)
{
	struct sample_set *set = sorted_set(context);

	if (!set)
		return;
	give_number(context, set->values.items[nearest_rank(set->percent, set->values.count)]);
	free(set->values.items);
}

#define SYMBOL_QUERY                                                                               \
	"SELECT name, ?1 - address, size FROM symbols WHERE address <= ?1 ORDER BY address DESC"

static sqlite3_stmt *symbol_query(sqlite3 *db)
{
	sqlite3_stmt *statement = NULL;

	while ((statement = sqlite3_next_stmt(db, statement)))
		if (sqlite3_sql(statement) && !strcmp(sqlite3_sql(statement), SYMBOL_QUERY))
			return statement;
	sqlite3_prepare_v2(db, SYMBOL_QUERY, -1, &statement, NULL);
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

	sqlite3_stmt *query = symbol_query(db);
	char *name = NULL;

	if (!query)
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

int functions_register(sqlite3 *db, const struct symtab *symbols, struct error *err)
{
	const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;

	if (sqlite3_create_function(db, "percentile", 2, flags, NULL, NULL, collect,
				    give_interpolated) ||
	    sqlite3_create_function(db, "median", 1, flags, NULL, NULL, collect,
				    give_interpolated) ||
	    sqlite3_create_function(db, "nearest_rank", 2, flags, NULL, NULL, collect,
				    give_nearest_rank) ||
	    sqlite3_create_function(db, "ksym", 1, flags, (void *)symbols, ksym, NULL, NULL))
		return sql_error(db, err);
	if (table_function_register(db, &wait_chain, err) < 0 ||
	    table_function_register(db, &cpu_holders, err) < 0 ||
	    distributions_register(db, err) < 0)
		return -1;
	return wording_register(db, err);
}

void functions_release(sqlite3 *db)
{
	sqlite3_stmt *statement = NULL;

	while ((statement = sqlite3_next_stmt(db, statement))) {
		if (sqlite3_sql(statement) && !strcmp(sqlite3_sql(statement), SYMBOL_QUERY)) {
			sqlite3_finalize(statement);
			return;
		}
	}
}

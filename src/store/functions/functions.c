#include "store/functions/functions.h"

#include <math.h>
#include <string.h>

#include "store/functions/definitions.h"

const struct table_function *const table_functions[] = { &wait_chain,	   &cpu_holders,
							 &generate_series, &wait_shares,
							 &interruptions,   &critical_path,
							 &long_waits,	   &interrupt_bursts,
							 &priority_spells, &sleep_sums,
							 &leading_holders, &task_facts,
							 &overruns,	   NULL };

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
	/* The extension has no symbols, and its host could not close with a statement left over. */
	(symbols ? sqlite3_reset : sqlite3_finalize)(query);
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

/* This takes a real number too, since a wide_sum() may be one. */
static void format_duration(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	(void)count;
	if (sqlite3_value_type(arguments[0]) != SQLITE_NULL)
		sqlite3_result_text(context,
				    word_duration(trunc(sqlite3_value_double(arguments[0]))), -1,
				    sqlite3_free);
}

/* The function's user data is one of the other word_ functions. */
static void give_words(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	char *(*word)(int64_t) = (char *(*)(int64_t))sqlite3_user_data(context);

	(void)count;
	if (sqlite3_value_type(arguments[0]) != SQLITE_NULL)
		sqlite3_result_text(context, word(sqlite3_value_int64(arguments[0])), -1,
				    sqlite3_free);
}

void functions_register(sqlite3 *db, const struct symtab *symbols)
{
	static const struct aggregate distributions = { .add = distributions_collect,
							.end = distributions_give };
	static const struct spread of_sample = { .is_of_sample = true }, of_all = { 0 },
				   squared = { .is_of_sample = true, .is_squared = true };
	const struct sql_function {
		const char *name;
		int argument_count;
		const void *user_data;
		sql_function_call *call;
		const struct aggregate *aggregate; /* in place of `call` */
		int more_flags;
	} functions[] = {
		{ "percentile", 2, .aggregate = &percentile_aggregate },
		{ "median", 1, .aggregate = &percentile_aggregate },
		{ "nearest_rank", 2, "nearest", .aggregate = &percentile_aggregate },
		{ "stddev", 1, &of_sample, .aggregate = &spread_aggregate },
		{ "stddev_samp", 1, &of_sample, .aggregate = &spread_aggregate },
		{ "stddev_pop", 1, &of_all, .aggregate = &spread_aggregate },
		{ "variance", 1, &squared, .aggregate = &spread_aggregate },
		{ "corr", 2, .aggregate = &correlation_aggregate },
		{ "wide_sum", 1, .aggregate = &wide_sum_aggregate },
		{ "_start_of_max", 2, .aggregate = &start_of_max_aggregate },
		{ "distributions", 5, .aggregate = &distributions },
		{ "regexp", 2, .call = regexp_match },
		/* A stored view could make it call itself without end. */
		{ "_lookup", 2, .call = lookup_value, .more_flags = SQLITE_DIRECTONLY },
		{ "ksym", 1, symbols, .call = ksym },
		{ "format_duration", 1, .call = format_duration },
		{ "format_time", 1, (const void *)word_time, .call = give_words },
		{ "format_errno", 1, (const void *)word_errno, .call = give_words },
		{ "format_priority", 1, (const void *)word_priority, .call = give_words },
	};

	for (const struct sql_function *one = functions; one < functions + ARRAY_SIZE(functions);
	     one++) {
		const struct aggregate *steps = one->aggregate;
		int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | one->more_flags;
		void *data = (void *)one->user_data;
		int status = steps ? sqlite3_create_window_function(
					     db, one->name, one->argument_count, flags, data,
					     steps->add, steps->end, steps->peek, steps->drop, NULL)
				   : sqlite3_create_function(db, one->name, one->argument_count,
							     flags, data, one->call, NULL, NULL);

		/* While a statement runs, a host keeps its own function of the same name. */
		if (status != SQLITE_OK && status != SQLITE_BUSY)
			memory_exhausted();
	}
	for (const struct table_function *const *function = table_functions; *function; function++)
		table_function_register(db, *function);
}

void functions_close(sqlite3 *db)
{
	if (db)
		sqlite3_finalize(kept_symbol_query(db));
	sqlite3_close(db);
}

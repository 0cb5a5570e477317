#include "store/functions/wording.h"

#include <math.h>

#include "base/util.h"

#define FIRST_NORMAL_PRIORITY 100
#define NICE_0_PRIORITY 120

static char *word_duration(int64_t ns)
{
	double size = fabs((double)ns);

	if (size < 1e3)
		return sqlite3_mprintf("%lld ns", (long long)ns);
	if (size < 1e6)
		return sqlite3_mprintf("%.3f us", (double)ns / 1e3);
	if (size < 1e9 - 500)
		return sqlite3_mprintf("%.3f ms", (double)ns / 1e6);
	return sqlite3_mprintf("%.3f s", (double)ns / 1e9);
}

/* A time is cut to microseconds, as the other reports do. */
static char *word_time(int64_t ns)
{
	uint64_t us = (ns < 0 ? -(uint64_t)ns : (uint64_t)ns) / 1000;

	return sqlite3_mprintf("%s%llu.%06llu", ns < 0 ? "-" : "",
			       (unsigned long long)(us / 1000000),
			       (unsigned long long)(us % 1000000));
}

/* A priority is given in the numbers that chrt and nice take. */
static char *word_priority(int64_t priority)
{
	if (priority < 0)
		return sqlite3_mprintf("deadline");
	if (priority < FIRST_NORMAL_PRIORITY)
		return sqlite3_mprintf("RT %lld",
				       (long long)(FIRST_NORMAL_PRIORITY - 1 - priority));
	return sqlite3_mprintf("nice %lld", (long long)(priority - NICE_0_PRIORITY));
}

static const struct wording {
	const char *name;
	char *(*word)(int64_t value);
} wordings[] = {
	{ "format_duration", word_duration },
	{ "format_time", word_time },
	{ "format_priority", word_priority },
};

static void give_words(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	const struct wording *wording = sqlite3_user_data(context);

	(void)count;
	if (sqlite3_value_type(arguments[0]) == SQLITE_NULL)
		return;

	char *text = wording->word(sqlite3_value_int64(arguments[0]));

	if (text)
		sqlite3_result_text(context, text, -1, sqlite3_free);
	else
		sqlite3_result_error_nomem(context);
}

int wording_register(sqlite3 *db, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(wordings); i++)
		if (sqlite3_create_function(db, wordings[i].name, 1,
					    SQLITE_UTF8 | SQLITE_DETERMINISTIC,
					    (void *)&wordings[i], give_words, NULL, NULL))
			return sql_error(db, err);
	return 0;
}

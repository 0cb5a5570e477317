#include <math.h>

#include "catalog/name_table.h"
#include "model/facts.h"
#include "store/functions/definitions.h"

#define FIRST_NORMAL_PRIORITY 100
#define NICE_0_PRIORITY 120

char *word_duration(double ns)
{
	double size = fabs(ns);

	if (size < 1e3)
		return sqlite3_mprintf("%lld ns", (long long)ns);
	if (size < 1e6)
		return sqlite3_mprintf("%.3f us", ns / 1e3);
	if (size < 1e9 - 500)
		return sqlite3_mprintf("%.3f ms", ns / 1e6);
	return sqlite3_mprintf("%.3f s", ns / 1e9);
}

/* A time is cut to microseconds, as the other reports do. */
char *word_time(int64_t ns)
{
	uint64_t us = (ns < 0 ? -(uint64_t)ns : (uint64_t)ns) / 1000;

	return sqlite3_mprintf("%s%llu.%06llu", ns < 0 ? "-" : "",
			       (unsigned long long)(us / 1000000),
			       (unsigned long long)(us % 1000000));
}

/* A priority is given in the numbers that chrt and nice take. */
char *word_priority(int64_t priority)
{
	if (priority < 0)
		return sqlite3_mprintf("deadline");
	if (priority < FIRST_NORMAL_PRIORITY)
		return sqlite3_mprintf("RT %lld",
				       (long long)(FIRST_NORMAL_PRIORITY - 1 - priority));
	return sqlite3_mprintf("nice %lld", (long long)(priority - NICE_0_PRIORITY));
}

char *word_errno(int64_t result)
{
	char name[TABLE_NAME_SIZE];

	if (result < -MAX_ERRNO || result >= 0)
		return NULL;
	return name_table_name(error_names, -result, name) ? sqlite3_mprintf("%s", name)
							   : sqlite3_mprintf("E%d", (int)-result);
}

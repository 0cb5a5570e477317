/*
 * wide_sum(x) is sum(x), but gives the nearest real number where that would fail for overflow. A
 * trace's times fit 62 bits, and their sum over many CPUs or tasks need not.
 */
#include "store/functions/definitions.h"

#define LOW_BITS 32
#define LOW_RANGE (INT64_C(1) << LOW_BITS)

/* The integers add up to high * LOW_RANGE + low, where low is from 0 to below LOW_RANGE. */
struct wide_total {
	int64_t count, real_count, high, low;
	double real;
};

static struct wide_total *total_of(sqlite3_context *context)
{
	return allocated(sqlite3_aggregate_context(context, sizeof(struct wide_total)));
}

/* @sign is 1 for a row that enters, and -1 for one that leaves. */
static void count_row(sqlite3_context *context, sqlite3_value *value, int sign)
{
	struct wide_total *total = total_of(context);
	int type = sqlite3_value_numeric_type(value);

	if (type == SQLITE_NULL)
		return;
	total->count += sign;
	if (type != SQLITE_INTEGER) {
		total->real_count += sign;
		total->real += sign * sqlite3_value_double(value);
		return;
	}

	int64_t integer = sqlite3_value_int64(value);
	int64_t low = total->low + sign * (integer & (LOW_RANGE - 1));

	total->low = low & (LOW_RANGE - 1);
	if (__builtin_add_overflow(total->high, sign * (integer >> LOW_BITS) + (low >> LOW_BITS),
				   &total->high))
		sqlite3_result_error(context, "integer overflow", -1);
}

static void add_row(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	(void)count;
	count_row(context, arguments[0], 1);
}

static void drop_row(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	(void)count;
	count_row(context, arguments[0], -1);
}

static void give_total(sqlite3_context *context)
{
	const struct wide_total *total = total_of(context);

	if (total->real_count || total->high < INT32_MIN || total->high > INT32_MAX)
		sqlite3_result_double(context, (double)total->high * (double)LOW_RANGE +
						       (double)total->low + total->real);
	else if (total->count)
		sqlite3_result_int64(context, total->high * LOW_RANGE + total->low);
}

const struct aggregate wide_sum_aggregate = { add_row, give_total, give_total, drop_row };

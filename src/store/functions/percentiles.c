/*
 * percentile(), median() and nearest_rank(), as aggregates and over windows.
 *
 * An aggregate is asked once, so it sorts its values. A window is asked at every row, so it keeps
 * its values in two heaps: the greatest of `low` is the wanted one, and the least of `high` comes
 * next. SQLite drops a window's values oldest first. A dropped one stays in its heap until it
 * reaches the top.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/heap.h"
#include "store/functions/definitions.h"

struct percentile_set {
	ARRAY(double) values; /* in the order they came */
	size_t dropped;	      /* This many have left the window. */
	double percent;
	merge_heap low, high; /* An item's rank is its index in `values`. */
	ARRAY(bool) is_low;   /* for each value that has entered a heap */
	size_t low_count;     /* of those that are still in the window */
};

static void add_value(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct percentile_set *set = allocated(sqlite3_aggregate_context(context, sizeof(*set)));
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

static void drop_value(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct percentile_set *set = sqlite3_aggregate_context(context, 0);

	(void)count;
	if (sqlite3_value_type(arguments[0]) == SQLITE_NULL)
		return;
	if (set->dropped < set->is_low.count)
		set->low_count -= set->is_low.items[set->dropped];
	set->dropped++;
}

/* Gives an integer that sorts as @value does. */
static int64_t sort_key(double value)
{
	double magnitude = fabs(value);
	int64_t bits;

	memcpy(&bits, &magnitude, sizeof(bits));
	return value < 0 ? -bits : bits;
}

static void enter_heap(struct percentile_set *set, size_t index, bool is_low)
{
	double value = set->values.items[index];

	heap_push(is_low ? &set->low : &set->high,
		  (struct heap_item){ .time = sort_key(is_low ? -value : value),
				      .rank = (int64_t)index });
	set->is_low.items[index] = is_low;
}

/* Gives the index of the value on top. The heap must have one that is still in the window. */
static size_t top_of(const struct percentile_set *set, merge_heap *heap)
{
	while ((size_t)heap->items[0].rank < set->dropped)
		heap_pop(heap);
	return (size_t)heap->items[0].rank;
}

/* Moves values between the heaps until the least @wanted of the window are in `low`. */
static void balance(struct percentile_set *set, size_t wanted)
{
	const double *values = set->values.items;
	size_t index = MAX(set->is_low.count, set->dropped);

	array_extend_to(&set->is_low, set->values.count);
	for (; index < set->values.count; index++) {
		bool is_low = set->low_count && values[index] < values[top_of(set, &set->low)];

		enter_heap(set, index, is_low);
		set->low_count += is_low;
	}
	while (set->low_count != wanted) {
		bool grows = set->low_count < wanted;
		merge_heap *from = grows ? &set->high : &set->low;

		index = top_of(set, from);
		heap_pop(from);
		enter_heap(set, index, grows);
		set->low_count = grows ? set->low_count + 1 : set->low_count - 1;
	}
}

/*
 * Gives the wanted place among the sorted values, from 0. A fraction lies between two of them, as
 * in SQLite's own percentile() and in NumPy. The function's user data asks for the nearest rank.
 */
static double wanted_place(sqlite3_context *context, const struct percentile_set *set)
{
	size_t count = set->values.count - set->dropped;

	return sqlite3_user_data(context) ? (double)nearest_rank(set->percent, count)
					  : set->percent * (double)(count - 1) / 100;
}

/* @next matters only if @place has a fraction. */
static void give_between(sqlite3_context *context, double place, double value, double next)
{
	if (place > floor(place))
		value += (next - value) * (place - floor(place));
	if (fabs(value) < 0x1p53 && value == floor(value))
		sqlite3_result_int64(context, (int64_t)value);
	else
		sqlite3_result_double(context, value);
}

static void give_of_window(sqlite3_context *context)
{
	struct percentile_set *set = sqlite3_aggregate_context(context, 0);

	if (!set || set->values.count == set->dropped)
		return;

	double place = wanted_place(context, set);

	balance(set, (size_t)place + 1);
	give_between(context, place, set->values.items[top_of(set, &set->low)],
		     place > floor(place) ? set->values.items[top_of(set, &set->high)] : 0);
}

static int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static void give_and_free(sqlite3_context *context)
{
	struct percentile_set *set = sqlite3_aggregate_context(context, 0);

	if (!set)
		return;
	if (set->values.count > set->dropped) {
		double *values = set->values.items + set->dropped;
		double place = wanted_place(context, set);

		qsort(values, set->values.count - set->dropped, sizeof(*values), compare_doubles);
		give_between(context, place, values[(size_t)place], values[(size_t)ceil(place)]);
	}
	free(set->values.items);
	free(set->low.items);
	free(set->high.items);
	free(set->is_low.items);
}

const struct aggregate percentile_aggregate = { add_value, give_and_free, give_of_window,
						drop_value };

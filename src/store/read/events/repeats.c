#include "store/read/events/repeats.h"

#include <stdlib.h>

#include "base/limits.h"
#include "store/read/events/event_table.h"

#define SAMPLED_ROWS 1000
/* Half of the rows are twins, but an event of another CPU may come between the two. */
#define LEAST_TWIN_PERCENT 40
#define LONGEST_TWIN_DELAY 100000

static bool is_twin(struct repeats *repeats)
{
	sqlite3_stmt *row = repeats->rows;
	size_t cpu = (uint32_t)sqlite3_column_int(row, EVENT_COLUMN_CPU) % LIMIT_CPUS;
	struct buffer *values = &repeats->values;

	values->size = 0;
	for (int i = EVENT_COLUMN_TID; i < sqlite3_column_count(row) - TASK_FROM_END; i++) {
		/* Reading a copy as bytes leaves the column's own type as it is. */
		sqlite3_value *value = sqlite3_value_dup(sqlite3_column_value(row, i));

		if (value && sqlite3_value_blob(value))
			buffer_put(values, sqlite3_value_blob(value),
				   (size_t)sqlite3_value_bytes(value));
		buffer_put(values, "", 1);
		sqlite3_value_free(value);
	}
	array_extend_to(&repeats->latest, cpu + 1);

	struct buffer earlier = repeats->latest.items[cpu];
	bool is_same = earlier.size && earlier.size == values->size &&
		       !memcmp(earlier.data, values->data, values->size);

	if (is_same)
		values->size = 0;
	repeats->latest.items[cpu] = *values;
	*values = earlier;
	return is_same;
}

static int look_for_twins(struct repeats *repeats, struct error *err)
{
	sqlite3_stmt *row = repeats->rows;
	uint64_t count = 0, twins = 0, last_seq = 0, last_time = 0;
	int status = 0;

	for (; count < SAMPLED_ROWS && (status = sql_step(row, err)) > 0; count++) {
		uint64_t seq = (uint64_t)column_from_end(row, SEQ_FROM_END);
		uint64_t time = (uint64_t)sql_integer(row, EVENT_COLUMN_TIME);

		twins += is_twin(repeats) && seq == last_seq + 1 &&
			 time - last_time <= LONGEST_TWIN_DELAY;
		last_seq = seq;
		last_time = time;
	}
	sqlite3_reset(row);
	for (size_t cpu = 0; cpu < repeats->latest.count; cpu++)
		repeats->latest.items[cpu].size = 0;
	repeats->has_twins = twins && twins * 100 >= count * LEAST_TWIN_PERCENT;
	return MIN(status, 0);
}

int repeats_start(struct repeats *repeats, sqlite3_stmt *rows, struct error *err)
{
	sqlite3 *db = sqlite3_db_handle(rows);

	repeats->rows = rows;
	if (!sql_has_table(db, "main", "_repeats"))
		return look_for_twins(repeats, err);

	/* Nearly always there is none, and then no row need be looked up. */
	int has_any = sql_exists(db, err, "SELECT 1 FROM main._repeats");

	if (has_any <= 0)
		return has_any;
	repeats->listed = sql_prepare(db, err, "SELECT 1 FROM main._repeats WHERE seq = ?");
	return repeats->listed ? 0 : -1;
}

int repeats_has_row(struct repeats *repeats, struct error *err)
{
	if (!repeats->listed)
		return repeats->has_twins && is_twin(repeats);
	sql_bind_integer(repeats->listed, 1, column_from_end(repeats->rows, SEQ_FROM_END));
	return sql_step_once(repeats->listed, err);
}

void repeats_free(struct repeats *repeats)
{
	sqlite3_finalize(repeats->listed);
	for (size_t cpu = 0; cpu < repeats->latest.count; cpu++)
		buffer_free(&repeats->latest.items[cpu]);
	free(repeats->latest.items);
	buffer_free(&repeats->values);
}

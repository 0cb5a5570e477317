#include "store/read/repeats.h"

#include <stdlib.h>

#include "store/read/field_text.h"

#define SAMPLED_ROWS 1000
/* Half of the rows are twins, but an event of another CPU may come between the two. */
#define LEAST_TWIN_PERCENT 40
#define LONGEST_TWIN_DELAY 100000

static int64_t seq_of(sqlite3_stmt *row)
{
	return sqlite3_column_int64(row, sqlite3_column_count(row) - SEQ_FROM_END);
}

static int is_twin(struct repeats *repeats, struct error *err)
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
	if (values->failed || !array_extend_to(&repeats->latest, cpu + 1))
		return error_no_memory(err);

	struct buffer earlier = repeats->latest.items[cpu];
	bool is_same = earlier.size && earlier.size == values->size &&
		       !memcmp(earlier.data, values->data, values->size);

	if (is_same)
		values->size = 0;
	repeats->latest.items[cpu] = *values;
	*values = earlier;
	return is_same;
}

static int lists_any(struct repeats *repeats, int64_t first, int64_t last, struct error *err)
{
	sqlite3_bind_int64(repeats->listed, 1, first);
	sqlite3_bind_int64(repeats->listed, 2, last);

	int status = sql_step(repeats->listed, err);

	sqlite3_reset(repeats->listed);
	return status;
}

int repeats_start(struct repeats *repeats, struct error *err)
{
	sqlite3_stmt *row = repeats->rows;
	sqlite3 *db = sqlite3_db_handle(row);
	uint64_t count = 0, twins = 0, seq = 0, time = 0;
	int status = 0;

	if (sql_has_table(db, "main", "_repeats")) {
		repeats->listed = sql_prepare(
			db, err, "SELECT 1 FROM main._repeats WHERE seq >= ? AND seq <= ?");
		if (!repeats->listed)
			return -1;
		/* Nearly always there is none, and then no row need be looked up. */
		if ((status = lists_any(repeats, 0, INT64_MAX, err)) == 0) {
			sqlite3_finalize(repeats->listed);
			repeats->listed = NULL;
		}
		return MIN(status, 0);
	}
	for (; count < SAMPLED_ROWS && (status = sql_step(row, err)) > 0; count++) {
		if ((status = is_twin(repeats, err)) < 0)
			break;
		twins += status && (uint64_t)seq_of(row) == seq + 1 &&
			 (uint64_t)sql_integer(row, EVENT_COLUMN_TIME) - time <= LONGEST_TWIN_DELAY;
		seq = (uint64_t)seq_of(row);
		time = (uint64_t)sql_integer(row, EVENT_COLUMN_TIME);
	}
	sqlite3_reset(row);
	for (size_t cpu = 0; cpu < repeats->latest.count; cpu++)
		repeats->latest.items[cpu].size = 0;
	repeats->has_twins = twins && twins * 100 >= count * LEAST_TWIN_PERCENT;
	return MIN(status, 0);
}

int repeats_has_row(struct repeats *repeats, struct error *err)
{
	if (!repeats->listed)
		return repeats->has_twins ? is_twin(repeats, err) : 0;
	return lists_any(repeats, seq_of(repeats->rows), seq_of(repeats->rows), err);
}

void repeats_free(struct repeats *repeats)
{
	sqlite3_finalize(repeats->listed);
	for (size_t cpu = 0; cpu < repeats->latest.count; cpu++)
		buffer_free(&repeats->latest.items[cpu]);
	free(repeats->latest.items);
	buffer_free(&repeats->values);
}

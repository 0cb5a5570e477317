#include "store/read/narrow.h"

#include "base/limits.h"
#include "store/write/measures.h"

#define IN_SELECTION                                                                               \
	"ts BETWEEN (SELECT from_ns FROM selection) AND (SELECT to_ns FROM selection) AND "        \
	"((SELECT all_cpus FROM selection) OR common_cpu IN selected_cpus)"

struct narrowing {
	const struct measure *measure;
	struct totals totals;
	sqlite3_stmt *blocks, *sums, *facts;
};

static void read_integers(sqlite3_stmt *statement, int first, int64_t *integers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		integers[i] = sql_integer(statement, first + (int)i);
}

/* Whether sums of its times and durations cannot overflow, as with every fact we wrote. */
static bool is_sane(const struct fact_table *shape, const int64_t *fact)
{
	/* An hcall's result may be anything. */
	size_t count = shape->integer_count - (shape == &fact_tables[FACT_HCALL]);

	for (size_t i = 0; i < count; i++)
		if (fact[i] != NO_VALUE && (fact[i] >= LIMIT_TIME || fact[i] <= -LIMIT_TIME))
			return false;
	return fact[0] != NO_VALUE;
}

static int add_block(struct narrowing *narrowing, struct error *err)
{
	const struct fact_table *shape = &fact_tables[narrowing->measure->kind];
	bool is_inside = sqlite3_column_int(narrowing->blocks, 0);
	sqlite3_stmt *rows = is_inside ? narrowing->sums : narrowing->facts;
	int status;

	sqlite3_reset(rows);
	for (int i = 0; i < 2; i++)
		sqlite3_bind_int64(
			rows, 1 + i,
			sqlite3_column_int64(narrowing->blocks, (is_inside ? 1 : 3) + i));
	while ((status = sql_step(rows, err)) > 0) {
		union {
			int64_t integers[MOST_FACT_INTEGERS];
			struct total sums;
		} row = { { 0 } };

		if (is_inside) {
			read_integers(rows, 0, row.integers, TOTAL_COLUMNS);
			totals_merge(&narrowing->totals, &row.sums);
			continue;
		}
		read_integers(rows, 1, row.integers, shape->integer_count);
		if (is_sane(shape, row.integers))
			narrowing->measure->add(&narrowing->totals, row.integers);
	}
	return status;
}

static int sum_blocks(sqlite3 *db, struct narrowing *narrowing, struct error *err)
{
	long long from = narrowing->totals.selection.from, to = narrowing->totals.selection.to;
	int status;

	if (!(narrowing->blocks = sql_prepare(
		      db, err,
		      "SELECT first_ns >= %lld AND last_ns <= %lld, first_total, last_total, "
		      "first_id, "
		      "last_id FROM main.blocks WHERE totals = %Q AND last_ns >= %lld AND "
		      "first_ns <= %lld",
		      from, to, narrowing->measure->name, from, to)) ||
	    !(narrowing->sums = sql_prepare(
		      db, err, "SELECT * FROM main.block_totals WHERE rowid BETWEEN ? AND ?")) ||
	    !(narrowing->facts =
		      sql_prepare(db, err, "SELECT * FROM main.%s WHERE id BETWEEN ? AND ?",
				  fact_tables[narrowing->measure->kind].name)))
		return -1;
	while ((status = sql_step(narrowing->blocks, err)) > 0)
		if (add_block(narrowing, err) < 0)
			return -1;
	return status == 0 && narrowing->totals.failed ? error_no_memory(err) : status;
}

int narrow_append_totals(sqlite3 *db, const char *table, struct totals *totals, struct error *err)
{
	sqlite3_stmt *insert = sql_prepare(
		db, err, "INSERT INTO temp.%s VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?)", table);
	int status = insert ? 0 : -1;

	totals_sort(totals);
	for (size_t i = 0; status == 0 && i < totals->rows.count; i++) {
		const int64_t *integers = (const int64_t *)&totals->rows.items[i];

		for (size_t column = 0; column < TOTAL_COLUMNS; column++)
			sql_bind_integer(insert, (int)column + 1, integers[column]);
		status = sql_step(insert, err);
		sqlite3_reset(insert);
	}
	sqlite3_finalize(insert);
	return status;
}

static int narrow_measure(sqlite3 *db, const struct measure *measure,
			  const struct selection *selection, struct error *err)
{
	struct narrowing narrowing = { .measure = measure, .totals.selection = *selection };
	int status = sum_blocks(db, &narrowing, err);

	sqlite3_finalize(narrowing.blocks);
	sqlite3_finalize(narrowing.sums);
	sqlite3_finalize(narrowing.facts);
	if (status == 0)
		status = schema_create_totals(db, measure->name, true, err);
	if (status == 0)
		status = narrow_append_totals(db, measure->name, &narrowing.totals, err);
	totals_free(&narrowing.totals);
	return status;
}

/* Runs the SQL in each row that @generator yields. */
static int run_generated(sqlite3 *db, const char *generator, struct error *err)
{
	sqlite3_stmt *rows = sql_prepare(db, err, "%s", generator);
	sqlite3_str *sql = sqlite3_str_new(db);
	int status = rows ? 0 : -1;

	while (rows && (status = sql_step(rows, err)) > 0)
		sqlite3_str_appendf(sql, "%s;", sql_text(rows, 0));
	sqlite3_finalize(rows);
	if (status == 0)
		status = sqlite3_str_errcode(sql) ? error_no_memory(err)
						  : sql_run(db, err, "%s", sqlite3_str_value(sql));
	sqlite3_free(sqlite3_str_finish(sql));
	return status;
}

static int narrow_event_totals(sqlite3 *db, struct error *err)
{
	if (schema_create_totals(db, "event_totals", true, err) < 0)
		return -1;
	return run_generated(
		db,
		"SELECT printf('INSERT INTO temp.event_totals (source, cpu, count, max_start_ns, "
		"first_ns, last_ns, incomplete, crossed) SELECT %d, common_cpu, count(*), min(ts), "
		"min(ts), max(ts), 0, 0 FROM main.\"%w\" WHERE " IN_SELECTION
		" GROUP BY common_cpu', "
		"id, table_name) FROM main.event_types",
		err);
}

int narrow_totals(sqlite3 *db, const struct selection *selection, const struct needs *needs,
		  struct error *err)
{
	for (size_t i = 0; i < MEASURE_COUNT; i++)
		if (needs_table(needs, measures[i].name) &&
		    narrow_measure(db, &measures[i], selection, err) < 0)
			return -1;
	return needs_table(needs, "event_totals") ? narrow_event_totals(db, err) : 0;
}

int narrow_event_tables(sqlite3 *db, const struct needs *needs, struct error *err)
{
	if (!needs->everything && !needs->names_events)
		return 0;
	return run_generated(
		db,
		"SELECT printf('CREATE TEMP VIEW \"%w\" AS SELECT * FROM main.\"%w\" "
		"WHERE " IN_SELECTION
		"', name, name) FROM main.sqlite_schema WHERE name IN (SELECT table_name FROM "
		"main.event_types UNION SELECT short_name FROM main.event_types)",
		err);
}

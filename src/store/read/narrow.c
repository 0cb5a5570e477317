#include "store/read/narrow.h"

#include "base/limits.h"

#define IN_SELECTION                                                                               \
	"ts BETWEEN (SELECT from_ns FROM selection) AND (SELECT to_ns FROM selection) AND "        \
	"((SELECT all_cpus FROM selection) OR common_cpu IN selected_cpus)"

struct narrowing {
	const struct schema_table *table;
	struct totals totals;
	sqlite3_stmt *blocks, *sums, *facts;
};

static void read_integers(sqlite3_stmt *statement, int first, int64_t *integers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		integers[i] = sql_integer(statement, first + (int)i);
}

/* Someone may have edited the file, and the times of a fact must not overflow when added up. */
static bool is_sane(const struct schema_table *facts, const int64_t *fact)
{
	for (size_t i = 0; i < facts->fact_integers; i++)
		if (fact[i] != NO_VALUE && (fact[i] >= LIMIT_TIME || fact[i] <= -LIMIT_TIME) &&
		    !sqlite3_strglob("*_ns", facts->columns[1 + i].name))
			return false;
	return fact[0] != NO_VALUE;
}

static int add_block(struct narrowing *narrowing, struct error *err)
{
	const struct schema_table *facts = narrowing->table->summed;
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
		read_integers(rows, 1, row.integers, facts->fact_integers);
		if (is_sane(facts, row.integers))
			narrowing->table->sum(&narrowing->totals, row.integers);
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
		      from, to, narrowing->table->name, from, to)) ||
	    !(narrowing->sums = sql_prepare(
		      db, err, "SELECT * FROM main.block_totals WHERE rowid BETWEEN ? AND ?")) ||
	    !(narrowing->facts =
		      sql_prepare(db, err, "SELECT * FROM main.%s WHERE id BETWEEN ? AND ?",
				  narrowing->table->summed->name)))
		return -1;
	while ((status = sql_step(narrowing->blocks, err)) > 0)
		if (add_block(narrowing, err) < 0)
			return -1;
	return status == 0 && narrowing->totals.failed ? error_no_memory(err) : status;
}

int narrow_append_totals(sqlite3 *db, const char *table, struct totals *totals, struct error *err)
{
	sqlite3_stmt *insert = schema_prepare_insert(db, schema_find_table(table), err);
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

static int narrow_table(sqlite3 *db, const struct schema_table *table,
			const struct selection *selection, struct error *err)
{
	struct narrowing narrowing = { .table = table, .totals.selection = *selection };
	int status = sum_blocks(db, &narrowing, err);

	sqlite3_finalize(narrowing.blocks);
	sqlite3_finalize(narrowing.sums);
	sqlite3_finalize(narrowing.facts);
	if (status == 0)
		status = schema_create_temporary(db, table->name, err);
	if (status == 0)
		status = narrow_append_totals(db, table->name, &narrowing.totals, err);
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
	if (schema_create_temporary(db, "event_totals", err) < 0)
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

int narrow_totals(const struct database *database, const struct selection *selection,
		  const struct needs *needs, struct error *err)
{
	if (selection_is_everything(selection))
		return 0;
	for (const struct schema_table *table = schema_tables; table->name; table++)
		if (table->sum && needs_table(needs, table->name) &&
		    !sql_has_table(database->db, "temp", table->name) &&
		    narrow_table(database->db, table, selection, err) < 0)
			return -1;
	return needs_table(needs, "event_totals") ? narrow_event_totals(database->db, err) : 0;
}

/*
 * A view with no FROM would be read anew for every row that is compared with it. This one has a
 * FROM, which is sure to give one row, so SQLite merges its numbers into the query as constants.
 */
static int declare_selection(sqlite3 *db, const struct selection *selection, struct error *err)
{
	sqlite3_str *cpus = sqlite3_str_new(db);

	for (int cpu = 0; selection->cpus && cpu <= selection->cpus->highest; cpu++)
		if (cpu_list_has(selection->cpus, cpu))
			sqlite3_str_appendf(cpus, ", %d", cpu);

	int status =
		sqlite3_str_errcode(cpus)
			? error_no_memory(err)
			: sql_run(db, err,
				  "CREATE TEMP TABLE _one_row AS SELECT 1;"
				  "CREATE TEMP VIEW selection AS SELECT %lld AS from_ns, "
				  "%lld AS to_ns, %d AS all_cpus FROM _one_row WHERE rowid = 1;"
				  "CREATE TEMP VIEW selected_cpus AS "
				  "SELECT cpu FROM cpus WHERE %d OR cpu IN (-1%s)",
				  (long long)selection->from, (long long)selection->to,
				  !selection->cpus, !selection->cpus, sqlite3_str_value(cpus));

	sqlite3_free(sqlite3_str_finish(cpus));
	return status;
}

static int declare_event_views(sqlite3 *db, struct error *err)
{
	return run_generated(db,
			     "SELECT printf('CREATE TEMP VIEW \"%w\" AS SELECT * FROM main.\"%w\" "
			     "WHERE " IN_SELECTION
			     "', name, name) FROM main.sqlite_schema WHERE name IN "
			     "(SELECT table_name FROM main.event_types UNION "
			     "SELECT short_name FROM main.event_types)",
			     err);
}

/* Declares the view whose SQL is in @column of @row as a TEMP view, and resets @row. */
static int declare_again(sqlite3_stmt *row, int column, struct needs *needs, struct error *err)
{
	const char *sql = sql_text(row, column);

	if (!needs_add_mentions(needs, sql))
		return error_no_memory(err);

	/* SQLite stores every view with these first words. Only the first statement is run. */
	sqlite3_stmt *create = sql_prepare(sqlite3_db_handle(row), err, "CREATE TEMP VIEW %s",
					   sql + strlen("CREATE VIEW "));

	sqlite3_reset(row);

	int status = create ? sql_step(create, err) : -1;

	sqlite3_finalize(create);
	return status;
}

/*
 * Only those views that the SQL may name are declared, since a report may want the name of another
 * for a TEMP table. Each view that is declared may name more, so this goes on until none is new.
 */
static int declare_users_views(sqlite3 *db, struct needs *needs, struct error *err)
{
	sqlite3_stmt *views =
		sql_prepare(db, err,
			    "SELECT name, sql FROM main.sqlite_schema WHERE type = 'view' AND "
			    "sql GLOB 'CREATE VIEW *' AND name COLLATE NOCASE NOT IN "
			    "(SELECT name FROM temp.sqlite_schema)");
	int status = views ? 0 : -1;

	while (status == 0 && (status = sql_step(views, err)) > 0)
		status = needs_may_name(needs, sql_text(views, 0))
				 ? declare_again(views, 1, needs, err)
				 : 0;
	sqlite3_finalize(views);
	return status;
}

/* An older database may hold the user's own table or view under a name that we took later. */
static int keep_users_names(const struct database *database, struct needs *needs, struct error *err)
{
	sqlite3_stmt *stored = sql_prepare(
		database->db, err,
		"SELECT iif(type = 'view', sql, printf('CREATE VIEW %%s AS SELECT * FROM "
		"main.%%s', "
		"name, name)) FROM main.sqlite_schema WHERE name = ? COLLATE NOCASE AND "
		"(type = 'table' OR sql GLOB 'CREATE VIEW *')");
	int status = stored ? 0 : -1;

	for (const struct schema_view *view = schema_views; status == 0 && view->name; view++) {
		sqlite3_bind_text(stored, 1, view->name, -1, SQLITE_STATIC);
		if (view->version > database->version && (status = sql_step(stored, err)) > 0)
			status = declare_again(stored, 0, needs, err);
		sqlite3_reset(stored);
	}
	sqlite3_finalize(stored);
	return status;
}

int narrow_views(const struct database *database, const struct selection *selection,
		 struct needs *needs, struct error *err)
{
	sqlite3 *db = database->db;

	if (declare_selection(db, selection, err) < 0 ||
	    (database->version < schema_version && keep_users_names(database, needs, err) < 0) ||
	    schema_declare_views(db, err) < 0)
		return -1;
	for (const struct schema_table *table = schema_tables; table->name; table++)
		if (table->is_readable_in_part &&
		    sql_run(db, err, "CREATE TEMP VIEW " LOADED_PREFIX "%s AS SELECT * FROM %s",
			    table->name, table->name) < 0)
			return -1;
	if (!needs->everything && !needs->names_events && !needs->unresolved.size)
		return 0;
	if (!selection_is_everything(selection) && declare_event_views(db, err) < 0)
		return -1;
	return declare_users_views(db, needs, err);
}

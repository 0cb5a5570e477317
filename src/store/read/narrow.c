#include "store/read/narrow.h"

#include "base/limits.h"
#include "store/read/row_scan.h"
#include "store/seek/relation.h"
#include "store/seek/seek.h"
#include "store/totals/totals.h"

static void read_integers(struct row_scan *scan, size_t first, int64_t *integers, size_t count)
{
	const struct print_value *values = row_scan_values(scan);

	for (size_t i = 0; i < count; i++)
		integers[i] = first + i < (size_t)scan->column_count ? values[first + i].integer
								     : NO_VALUE;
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

static int add_sums(struct row_scan *rows, struct totals *totals, struct error *err)
{
	struct total sums;
	int status;

	while ((status = row_scan_next(rows, err)) > 0) {
		read_integers(rows, 0, (int64_t *)&sums, TOTAL_COLUMNS);
		totals_merge(totals, &sums);
	}
	return status;
}

static int add_facts(struct row_scan *rows, const struct schema_table *table, struct totals *totals,
		     struct error *err)
{
	int64_t fact[MOST_FACT_INTEGERS] = { 0 };
	int status;

	while ((status = row_scan_next(rows, err)) > 0) {
		read_integers(rows, 1, fact, table->summed->fact_integers);
		if (is_sane(table->summed, fact))
			table->sum(totals, fact);
	}
	return status;
}

static int sum_blocks(sqlite3 *db, const struct schema_table *table, struct totals *totals,
		      struct error *err)
{
	long long from = totals->selection.from, to = totals->selection.to;
	SCOPED_STATEMENT *blocks = sql_prepare(
		db, err,
		"SELECT first_ns >= %lld AND last_ns <= %lld, first_total, last_total, first_id, "
		"last_id FROM main.blocks WHERE totals = %Q AND last_ns >= %lld AND first_ns <= "
		"%lld",
		from, to, table->name, from, to);
	SCOPED(row_scan_free) struct row_scan sums = { 0 };
	SCOPED(row_scan_free) struct row_scan facts = { 0 };
	bool has_right_keys =
		!totals->selection.splits_tasks || strcmp(table->name, "run_totals") != 0;
	int status = 0;

	if (row_scan_table(&sums, db, "block_totals", err) < 0 ||
	    row_scan_table(&facts, db, table->summed->name, err) < 0)
		return -1;
	while (status == 0 && (status = sql_step(blocks, err)) > 0) {
		bool is_inside = sqlite3_column_int(blocks, 0) && has_right_keys;
		struct row_scan *rows = is_inside ? &sums : &facts;

		row_scan_seek(rows, sqlite3_column_int64(blocks, is_inside ? 1 : 3),
			      sqlite3_column_int64(blocks, is_inside ? 2 : 4));
		status = is_inside ? add_sums(rows, totals, err)
				   : add_facts(rows, table, totals, err);
	}
	return status;
}

/* Derived facts are in no block. */
static int sum_derived(sqlite3 *db, const struct schema_table *table, struct totals *totals,
		       struct error *err)
{
	SCOPED(row_scan_free) struct row_scan facts = { 0 };

	row_scan_query(&facts, sql_prepare(db, err, "SELECT * FROM temp.%s", table->summed->name));
	return add_facts(&facts, table, totals, err);
}

static int narrow_table(sqlite3 *db, const struct schema_table *table,
			const struct selection *selection, struct error *err)
{
	SCOPED(totals_free) struct totals totals = { .selection = *selection };

	if ((sql_has_table(db, "temp", table->summed->name) ? sum_derived : sum_blocks)(
		    db, table, &totals, err) < 0 ||
	    schema_create_temporary(db, table->name, err) < 0)
		return -1;

	SCOPED_STATEMENT *insert = schema_prepare_insert(db, table, err);
	struct total row;
	int status = -1;

	while (insert && (status = totals_next(&totals, &row, err)) > 0) {
		const int64_t *integers = (const int64_t *)&row;

		for (size_t column = 0; column < TOTAL_COLUMNS; column++)
			sql_bind_integer(insert, (int)column + 1, integers[column]);
		if (sql_step_once(insert, err) < 0)
			return -1;
	}
	return status;
}

/* Runs the SQL in each row that @generator yields. */
static int run_generated(sqlite3 *db, const char *generator, struct error *err)
{
	SCOPED_STATEMENT *rows = sql_prepare(db, err, "%s", generator);
	SCOPED(buffer_free) struct buffer sql = { 0 };
	int status;

	while ((status = sql_step(rows, err)) > 0)
		buffer_printf(&sql, "%s;", sql_text(rows, 0));
	return status < 0 ? -1 : sql_run(db, err, "%s", buffer_text(&sql));
}

static int narrow_event_totals(sqlite3 *db, struct error *err)
{
	if (schema_create_temporary(db, "event_totals", err) < 0)
		return -1;
	return run_generated(
		db,
		"SELECT printf('INSERT INTO temp.event_totals (source, cpu, count, max_start_ns, "
		"first_ns, last_ns, incomplete, crossed) SELECT %d, common_cpu, count(*), min(ts), "
		"min(ts), max(ts), 0, 0 FROM main.\"%w\" WHERE " EVENT_IN_SELECTION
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
 * Only what the SQL may name gets a view. Code that reads every ev_ table selects for itself.
 * narrow_move() leaves these views as they are, so then they must follow the selection.
 */
static int declare_event_views(sqlite3 *db, struct needs *needs, struct error *err)
{
	SCOPED_STATEMENT *names = sql_prepare(db, err,
					      "SELECT name, " EVENT_CONDITION_NOW
					      " FROM main.sqlite_schema WHERE name IN "
					      "(SELECT table_name FROM main.event_types UNION "
					      "SELECT short_name FROM main.event_types)");
	SCOPED(schema_batch_free) struct schema_batch batch = { 0 };
	int status;

	while ((status = sql_step(names, err)) > 0)
		if (needs_names(needs, sql_text(names, 0)) ||
		    needs_may_name(needs, sql_text(names, 0)))
			schema_batch_add_view(&batch, sql_text(names, 0),
					      needs->seeks_always ? EVENT_IN_SELECTION
								  : sql_text(names, 1));
	return status < 0 ? -1 : schema_batch_declare(&batch, db, "temp", err);
}

/*
 * Only those views that the SQL may name are declared, since each adds to the needs. A view that is
 * declared may name more, so the search starts again after each. The views of events are ours.
 */
static int declare_users_views(sqlite3 *db, struct needs *needs, struct error *err)
{
	SCOPED_STATEMENT *views =
		sql_prepare(db, err,
			    "SELECT name, sql FROM main.sqlite_schema WHERE type = 'view' AND "
			    "sql GLOB 'CREATE VIEW *' AND name COLLATE NOCASE NOT IN "
			    "(SELECT name FROM temp.sqlite_schema UNION ALL SELECT %Q UNION ALL "
			    "SELECT short_name FROM main.event_types WHERE short_name NOT NULL)",
			    schema_view_is_users(db, &all_events_view) ? "" : ALL_EVENTS);
	int status;

	while ((status = sql_step(views, err)) > 0) {
		if (!needs_may_name(needs, sql_text(views, 0)))
			continue;
		needs_add_mentions(needs, sql_text(views, 1));
		needs_note_users_sql(needs, sql_text(views, 1));

		/* SQLite stores every view with these first words. Only one statement is run. */
		SCOPED_STATEMENT *create = sql_prepare(db, err, "CREATE TEMP VIEW %s",
						       sql_text(views, 1) + strlen("CREATE VIEW "));

		sqlite3_reset(views);
		if (sql_step(create, err) < 0)
			return -1;
	}
	return status;
}

/* An older database may hold the user's own table or view under a name that we took later. */
static int keep_users_names(const struct database *database, struct needs *needs, struct error *err)
{
	for (const struct schema_view *view = schema_views; view->name; view++) {
		if (view->version <= database->version || !schema_stores(database->db, view->name))
			continue;
		needs_add_mentions(needs, view->name);
		if (sql_run(database->db, err, "DROP VIEW temp.%s", view->name) < 0)
			return -1;
	}
	return 0;
}

/* Declaring every view would take as long as all else in a report on a database. */
static int declare_views(const struct database *database, struct needs *needs, struct error *err)
{
	needs->has_all_sql &= database->version == schema_version && !needs->everything &&
			      !needs->names_main && !needs->unresolved.size &&
			      !needs->users_sql.size;
	/* A stored view ignores the selection, so it must never stand in for a missing one. */
	if (needs->has_all_sql)
		sqlite3_db_config(database->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	for (const struct schema_view *view = schema_views; view->name; view++)
		if (needs_view(needs, view) && schema_declare_view(database->db, view, err) < 0)
			return -1;
	return 0;
}

int narrow_views(const struct database *database, const struct selection *selection,
		 struct needs *needs, struct error *err)
{
	sqlite3 *db = database->db;

	if (seek_declare_selection(db, selection, err) < 0)
		return -1;
	if (needs->reads_no_view)
		return 0;
	if (declare_views(database, needs, err) < 0 || keep_users_names(database, needs, err) < 0)
		return -1;
	/* `blocks` refers to block_totals by rowid, which a view has only if it selects it. */
	for (const struct schema_table *table = schema_tables; table->name; table++)
		if (table->is_readable_in_part &&
		    sql_run(db, err, "CREATE TEMP VIEW " LOADED_PREFIX "%s AS SELECT *%s FROM %s",
			    table->name,
			    strcmp(table->name, "block_totals") ? "" : ", rowid AS rowid",
			    table->name) < 0)
			return -1;
	if (!needs->everything && !needs->names_events && !needs->unresolved.size)
		return 0;
	/* These come first, since they may name more. */
	if (declare_users_views(db, needs, err) < 0)
		return -1;
	return selection_is_everything(selection) ? 0 : declare_event_views(db, needs, err);
}

void narrow_prepare_moves(struct needs *needs, bool has_facts)
{
	for (const struct schema_table *table = schema_tables; has_facts && table->name; table++)
		if (table->sum && needs_table(needs, table->name))
			needs_add_in_part(needs, table->summed->name);
	needs_add_in_part(needs, "blocks");
	needs_add_in_part(needs, "block_totals");
	needs->seeks_always = true;
}

int narrow_move(const struct database *database, const struct selection *selection,
		const struct needs *needs, struct error *err)
{
	sqlite3 *db = database->db;

	for (const struct schema_table *table = schema_tables; table->name; table++)
		if ((table->sum || !strcmp(table->name, "event_totals")) &&
		    needs_table(needs, table->name) &&
		    sql_run(db, err, "DROP TABLE IF EXISTS temp.%s", table->name) < 0)
			return -1;
	if (sql_run(db, err,
		    "DROP TABLE _one_row; DROP VIEW temp.selection; DROP VIEW temp.selected_cpus") <
		    0 ||
	    seek_declare_selection(db, selection, err) < 0)
		return -1;
	return narrow_totals(database, selection, needs, err);
}

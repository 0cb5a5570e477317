#include "store/read/span_overlay.h"

#define RUN_COLUMNS                                                                                \
	"time_ns, duration_ns, cpu, source, task, missing, self_ns, handled, delay_ns, "           \
	"last_delay_ns, raiser, level, stack"

static const struct {
	const char *name, *spans;
} totals[] = {
	{ "run_totals", "_span_totals WHERE tag IS NULL OR tag < 0" },
	{ "delay_totals", "_span_totals WHERE tag >= 0" },
};

int span_overlay_need(struct needs *needs, struct error *err)
{
	/* Blocks find runs by their stored ids, in order to place them on the timeline. */
	if (needs_table(needs, "blocks") && !needs->everything)
		return error_set(err,
				 "-k names a class that holds no CPU, which this command cannot "
				 "show; see report, timehist and hist");
	needs->reads_unprobed = true;
	/* Naming no column keeps the call chains from being loaded for nothing. */
	if (needs_table(needs, "run_facts"))
		needs_add_sql(needs, "SELECT 1 FROM _span_facts");
	for (size_t i = 0; i < ARRAY_SIZE(totals); i++)
		if (needs_table(needs, totals[i].name))
			needs_add(needs, "_span_totals");
	return 0;
}

static int check_class(sqlite3 *db, const struct work_class *class, struct error *err)
{
	int status = sql_exists(db, err, "SELECT 1 FROM classes WHERE name = %Q", class->name);

	if (status == 0 && !class->rules)
		return error_usage(err, "it has no class %s: give --pair, here or to import",
				   class->name);
	if (status == 0)
		return error_set(err, "it has no class %s: import the trace again", class->name);
	return MIN(status, 0);
}

/* An id must rise with the run's end, so two tables have to be merged, and one need not be. */
static int overlay_facts(sqlite3 *db, bool keeps_work, struct error *err)
{
	if (sql_run(db, err,
		    "CREATE TEMP VIEW _span_runs (id, " RUN_COLUMNS ") AS SELECT id, time_ns, "
		    "duration_ns, cpu, source, task, missing, self_ns, NULL, delay_ns, delay_ns, "
		    "NULL, NULL, stack FROM _span_facts") < 0)
		return -1;
	if (!keeps_work)
		return sql_run(db, err, "CREATE TEMP VIEW run_facts AS SELECT * FROM _span_runs");
	return sql_run(db, err,
		       "CREATE TEMP TABLE _all_runs AS SELECT * FROM (SELECT " RUN_COLUMNS
		       " FROM main.run_facts UNION ALL SELECT " RUN_COLUMNS " FROM _span_runs) "
		       "ORDER BY time_ns + coalesce(duration_ns, 0);"
		       "CREATE TEMP VIEW run_facts AS SELECT rowid AS id, * FROM _all_runs");
}

int span_overlay_totals(sqlite3 *db, const struct needs *needs, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(totals); i++)
		if (needs_table(needs, totals[i].name) &&
		    sql_run(db, err,
			    "CREATE TEMP TABLE IF NOT EXISTS %s AS SELECT * FROM main.%s;"
			    "INSERT INTO temp.%s SELECT * FROM %s",
			    totals[i].name, totals[i].name, totals[i].name, totals[i].spans) < 0)
			return -1;
	return 0;
}

int span_overlay_apply(sqlite3 *db, const struct needs *needs, const struct class_list *classes,
		       struct error *err)
{
	for (size_t i = 0; i < classes->count; i++)
		if (classes->items[i]->kind == KIND_SPAN &&
		    check_class(db, classes->items[i], err) < 0)
			return -1;
	if (span_overlay_totals(db, needs, err) < 0)
		return -1;
	if (!needs_table(needs, "run_facts"))
		return 0;
	return overlay_facts(db, class_list_has_kind(classes, KIND_WORK), err);
}

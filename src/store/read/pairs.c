#include "store/read/pairs.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/limits.h"
#include "model/facts.h"
#include "store/read/narrow.h"
#include "store/read/pair_events.h"

/* The latest begin of one key. */
struct open_run {
	int64_t time, cpu, source, task, stack;
	bool is_open;
};

/* How far the gaps that began before now reach. */
struct gap_watch {
	sqlite3_stmt *gaps;
	bool has_next;
	int64_t any_end, all_end;
	ARRAY(int64_t) cpu_ends;
};

struct pairing {
	sqlite3 *db;
	const struct pair_rule *rule;
	sqlite3_stmt *events, *insert;
	struct totals *totals;
	bool stays_on_cpu;
	struct gap_watch watch;
	struct intern_set keys, names;
	ARRAY(struct open_run) runs; /* by the key's id, less one */
	int64_t source_base;	     /* plus a name's id is its source */
	struct buffer text;
};

static int next_gap(struct gap_watch *watch, struct error *err)
{
	int status = sql_step(watch->gaps, err);

	watch->has_next = status > 0;
	return MIN(status, 0);
}

static int watch_gaps_before(struct gap_watch *watch, int64_t time, struct error *err)
{
	while (watch->has_next && sql_integer(watch->gaps, 0) < time) {
		int64_t end = sql_integer(watch->gaps, 1), cpu = sql_integer(watch->gaps, 2);

		watch->any_end = MAX(watch->any_end, end);
		if (cpu < 0 || cpu >= LIMIT_CPUS)
			watch->all_end = MAX(watch->all_end, end);
		else if (array_extend_to(&watch->cpu_ends, (size_t)cpu + 1))
			watch->cpu_ends.items[cpu] = MAX(watch->cpu_ends.items[cpu], end);
		else
			return error_no_memory(err);
		if (next_gap(watch, err) < 0)
			return -1;
	}
	return 0;
}

/* Unless the key holds it to one CPU, its true end may have been lost on any. */
static bool crosses_gap(const struct pairing *pairing, const struct open_run *run)
{
	const struct gap_watch *watch = &pairing->watch;

	if (!pairing->stays_on_cpu || run->cpu < 0)
		return run->time < watch->any_end;
	return run->time < watch->all_end || ((uint64_t)run->cpu < watch->cpu_ends.count &&
					      run->time < watch->cpu_ends.items[run->cpu]);
}

static int put_run(struct pairing *pairing, const struct open_run *run, int64_t duration,
		   enum missing_end missing, struct error *err)
{
	const int64_t values[] = { run->time, duration, run->cpu,  run->source,
				   run->task, missing,	run->stack };
	const struct total_key key = { run->source, NO_VALUE, run->cpu, NO_VALUE };

	if (missing)
		totals_add_incomplete(pairing->totals, &key, run->time);
	else
		totals_add(pairing->totals, &key, run->time, duration, NO_VALUE);
	if (!pairing->insert)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		sql_bind_integer(pairing->insert, (int)i + 1, values[i]);

	int status = sql_step(pairing->insert, err);

	sqlite3_reset(pairing->insert);
	return status;
}

static void put_value(struct buffer *text, sqlite3_stmt *events, int column)
{
	const uint8_t *bytes;

	if (sqlite3_column_type(events, column) != SQLITE_BLOB) {
		buffer_put_text(text, sql_text(events, column) ? sql_text(events, column) : "");
		return;
	}
	bytes = sqlite3_column_blob(events, column);
	for (int i = 0; i < sqlite3_column_bytes(events, column); i++)
		buffer_printf(text, "%02x", bytes[i]);
}

/* The source of the event at hand, or -1. A lone end goes by the bare name. */
static int64_t find_source(struct pairing *pairing, bool is_begin, struct error *err)
{
	struct buffer *name = &pairing->text;
	uint32_t known = pairing->names.count;

	name->size = 0;
	buffer_put_text(name, pair_event_name(pairing->rule->begin));
	if (is_begin && pairing->rule->name_field) {
		buffer_put_text(name, ":");
		put_value(name, pairing->events, PAIR_NAME);
	}

	const struct interned *found = intern(&pairing->names, buffer_text(name), name->size);

	if (!found || name->failed)
		return error_no_memory(err);

	int64_t source = pairing->source_base + found->id;

	if (found->id > known &&
	    sql_run(pairing->db, err,
		    "INSERT INTO temp.sources (id, class, name, prefix, label, self_known) "
		    "VALUES (%lld, %Q, %Q, '(p)', '(p)' || %Q, 0)",
		    (long long)source, PAIR_CLASS, found->bytes, found->bytes) < 0)
		return -1;
	return source;
}

/* NULL without memory. */
static struct open_run *find_run(struct pairing *pairing)
{
	struct buffer *key = &pairing->text;

	key->size = 0;
	for (int i = PAIR_FIRST_KEY; i < sqlite3_column_count(pairing->events); i++) {
		put_value(key, pairing->events, i);
		buffer_put(key, "", 1);
	}

	const struct interned *found = intern(&pairing->keys, buffer_text(key), key->size);

	if (!found || key->failed || !array_extend_to(&pairing->runs, found->id))
		return NULL;
	return &pairing->runs.items[found->id - 1];
}

static int take_event(struct pairing *pairing, struct error *err)
{
	sqlite3_stmt *events = pairing->events;
	bool is_begin = sql_integer(events, PAIR_IS_BEGIN);
	struct open_run *run = find_run(pairing);
	struct open_run now = {
		.time = sql_integer(events, PAIR_TIME),
		.cpu = sql_integer(events, PAIR_CPU),
		.task = sql_integer(events, PAIR_TASK),
		.stack = sql_integer(events, PAIR_STACK),
		.is_open = true,
	};

	if (!run)
		return error_no_memory(err);
	if (now.time < 0 || now.time >= LIMIT_TIME)
		return 0;
	if (watch_gaps_before(&pairing->watch, now.time, err) < 0)
		return -1;

	bool was_open = run->is_open;

	run->is_open = false;
	if (was_open && !is_begin && now.time >= run->time && !crosses_gap(pairing, run))
		return put_run(pairing, run, now.time - run->time, MISSING_NOTHING, err);
	if (was_open && put_run(pairing, run, NO_VALUE, MISSING_END, err) < 0)
		return -1;
	if ((now.source = find_source(pairing, is_begin, err)) < 0)
		return -1;
	if (!is_begin)
		return put_run(pairing, &now, NO_VALUE, MISSING_START, err);
	*run = now;
	return 0;
}

static int pair_all(struct pairing *pairing, struct error *err)
{
	sqlite3_stmt *last = sql_prepare(pairing->db, err, "SELECT max(id) FROM temp.sources");
	int status = last ? sql_step(last, err) : -1;

	pairing->source_base = status > 0 ? MIN(MAX(sql_integer(last, 0), 0), INT32_MAX) : 0;
	sqlite3_finalize(last);
	if (status < 0 ||
	    !(pairing->events = pair_events_select(pairing->db, pairing->rule,
						   &pairing->stays_on_cpu, err)) ||
	    !(pairing->watch.gaps = sql_prepare(pairing->db, err,
						"SELECT start_ns, end_ns, cpu FROM gaps "
						"WHERE cause <> 'throttled' ORDER BY start_ns")) ||
	    next_gap(&pairing->watch, err) < 0)
		return -1;
	while ((status = sql_step(pairing->events, err)) > 0)
		if (take_event(pairing, err) < 0)
			return -1;
	for (size_t i = 0; status == 0 && i < pairing->runs.count; i++)
		if (pairing->runs.items[i].is_open)
			status = put_run(pairing, &pairing->runs.items[i], NO_VALUE, MISSING_END,
					 err);
	return status;
}

static int follow_rule(sqlite3 *db, const struct pair_rule *rule, sqlite3_stmt *insert,
		       struct totals *totals, struct error *err)
{
	struct pairing pairing = { .db = db, .rule = rule, .insert = insert, .totals = totals };
	int status = pair_all(&pairing, err);

	sqlite3_finalize(pairing.events);
	sqlite3_finalize(pairing.watch.gaps);
	free(pairing.watch.cpu_ends.items);
	intern_free(&pairing.keys);
	intern_free(&pairing.names);
	free(pairing.runs.items);
	buffer_free(&pairing.text);
	return status;
}

/* Makes sure of a TEMP @table, which hides the stored one. */
static int shadow(sqlite3 *db, const char *table, struct error *err)
{
	return sql_run(db, err, "CREATE TEMP TABLE IF NOT EXISTS %s AS SELECT * FROM main.%s",
		       table, table);
}

/* An id must rise with the run's end, also across rules and classes. */
static int number_runs(sqlite3 *db, bool is_in_order, bool keeps_others, struct error *err)
{
	const char *columns = "time_ns, duration_ns, cpu, source, task, missing, self_ns, handled, "
			      "delay_ns, last_delay_ns, raiser, level, stack";

	if (is_in_order)
		return sql_run(
			db, err,
			"CREATE TEMP VIEW run_facts AS SELECT rowid AS id, %s FROM pair_facts",
			columns);
	return sql_run(
		db, err,
		"CREATE TEMP TABLE all_facts AS SELECT * FROM (SELECT %s FROM main.run_facts "
		"WHERE %d UNION ALL SELECT %s FROM pair_facts) ORDER BY time_ns + "
		"coalesce(duration_ns, 0);"
		"CREATE TEMP VIEW run_facts AS SELECT rowid AS id, * FROM all_facts",
		columns, keeps_others, columns);
}

static int add_all(sqlite3 *db, const struct pair_request *request, struct totals *totals,
		   struct error *err)
{
	sqlite3_stmt *insert = NULL;
	int status = 0;

	if (shadow(db, "sources", err) < 0 || shadow(db, "classes", err) < 0 ||
	    shadow(db, "run_totals", err) < 0 ||
	    sql_run(db, err,
		    "CREATE UNIQUE INDEX temp.sources_by_id ON sources (id);"
		    "INSERT INTO temp.classes (name, run_events, has_runs, has_delays) "
		    "VALUES (%Q, 'those of --pair', 1, 0);"
		    "CREATE TEMP TABLE pair_facts AS SELECT * FROM main.run_facts WHERE 0",
		    PAIR_CLASS) < 0)
		return -1;
	if (request->wants_facts &&
	    !(insert = sql_prepare(
		      db, err,
		      "INSERT INTO pair_facts (time_ns, duration_ns, cpu, source, task, "
		      "missing, stack) VALUES (?, ?, ?, ?, ?, ?, ?)")))
		return -1;
	for (size_t i = 0; status == 0 && i < request->rule_count; i++)
		status = follow_rule(db, &request->rules[i], insert, totals, err);
	sqlite3_finalize(insert);
	if (status == 0 && totals->failed)
		return error_no_memory(err);
	if (status < 0 || narrow_append_totals(db, "run_totals", totals, err) < 0)
		return -1;
	if (!request->wants_facts)
		return 0;
	return number_runs(db, request->rule_count == 1 && !request->keeps_others,
			   request->keeps_others, err);
}

int pairs_add(sqlite3 *db, const struct pair_request *request, struct error *err)
{
	struct totals totals = { .selection = request->selection };
	int status = sql_run(db, err, "BEGIN");

	if (status == 0)
		status = add_all(db, request, &totals, err);
	totals_free(&totals);
	return status < 0 ? -1 : sql_run(db, err, "COMMIT");
}

#include "store/read/pair_events.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"

#define LONGEST_TABLE_NAME 200

const char *pair_event_name(const char *event)
{
	const char *colon = strchr(event, ':');

	return colon ? colon + 1 : event;
}

static bool need_event(struct needs *needs, const char *event)
{
	char table[LONGEST_TABLE_NAME];

	snprintf(table, sizeof(table), "ev_%s", event);
	for (char *at = table; *at; at++)
		if (!isascii(*at) || !isalnum((unsigned char)*at))
			*at = '_';
	return needs_add(needs, table);
}

bool pairs_need(struct needs *needs, const struct pair_rule *rule)
{
	/* A text trace may not know the system. */
	return need_event(needs, rule->begin) && need_event(needs, pair_event_name(rule->begin)) &&
	       need_event(needs, rule->end) && need_event(needs, pair_event_name(rule->end));
}

/* Says that @typed is none of the first column of @rows, and finalizes those. */
static void explain_unknown(sqlite3_stmt *rows, const char *typed, const char *kind,
			    struct error *err)
{
	struct suggestion suggestion = { .typed = typed };
	struct arena names = { 0 };

	while (rows && sql_step(rows, err) > 0) {
		const char *name =
			sql_text(rows, 0) ? arena_strdup(&names, sql_text(rows, 0)) : NULL;

		if (name)
			suggestion_offer(&suggestion, name);
	}
	suggestion_explain(&suggestion, kind, err);
	arena_free(&names);
	sqlite3_finalize(rows);
}

/* The event's table, for sqlite3_free(); or NULL. */
static char *find_table(sqlite3 *db, const char *event, struct error *err)
{
	sqlite3_stmt *found = sql_prepare(
		db, err,
		"SELECT min(table_name), count(*), group_concat(event, ' or '), "
		"max(EXISTS (SELECT 1 FROM warnings WHERE instr(text, event || ' was recorded "
		"more than once') = 1)) "
		"FROM event_types WHERE %Q IN (event, name) OR (system IS NULL AND name = %Q)",
		event, pair_event_name(event));
	char *table = NULL;

	if (!found || sql_step(found, err) < 0) {
		sqlite3_finalize(found);
		return NULL;
	}
	if (!sql_text(found, 0))
		explain_unknown(sql_prepare(db, err, "SELECT %s FROM event_types ORDER BY 1",
					    strchr(event, ':') ? "event" : "name"),
				event, "event", err);
	else if (sql_integer(found, 1) > 1)
		error_format(err, "%s could be %s", event, sql_text(found, 2));
	else if (sql_integer(found, 3))
		error_format(err,
			     "%s was recorded more than once, so it would pair with its copies",
			     event);
	else if (!(table = sqlite3_mprintf("%s", sql_text(found, 0))))
		error_format(err, "out of memory");
	sqlite3_finalize(found);
	return table;
}

static bool has_column(sqlite3 *db, const char *table, const char *column)
{
	return sqlite3_table_column_metadata(db, "main", table, column, NULL, NULL, NULL, NULL,
					     NULL) == SQLITE_OK;
}

/* The column that a user means by @field, or NULL. The event's own fields come first. */
static const char *find_column(sqlite3 *db, const char *table, const char *event, const char *field,
			       struct error *err)
{
	if (has_column(db, table, field))
		return field;
	if (!strcmp(field, "cpu"))
		return "common_cpu";
	if (!strcmp(field, "tid"))
		return "common_tid";
	explain_unknown(
		sql_prepare(db, err,
			    "SELECT name FROM pragma_table_info(%Q, 'main') WHERE name <> 'ts' "
			    "AND name NOT GLOB 'common_*' UNION SELECT 'cpu' UNION SELECT 'tid'",
			    table),
		field, "field", err);
	error_format_prefix(err, "%s", event);
	return NULL;
}

/* Sets a bit of *@cpu_keys for each key that is the CPU. */
static int put_select(sqlite3_str *sql, sqlite3 *db, const struct pair_rule *rule, bool is_begin,
		      unsigned *cpu_keys, struct error *err)
{
	const char *event = is_begin ? rule->begin : rule->end;
	char *table = find_table(db, event, err);
	const char *column = "common_seq";

	if (!table)
		return -1;
	if (is_begin && rule->name_field)
		column = find_column(db, table, event, rule->name_field, err);
	sqlite3_str_appendf(
		sql, "SELECT common_seq, %d, ts, common_cpu, common_task, common_stack, \"%w\"%s",
		is_begin, column, rule->key_count ? "" : ", common_task");
	for (size_t i = 0; column && i < rule->key_count; i++) {
		column = find_column(db, table, event,
				     is_begin ? rule->keys[i].begin : rule->keys[i].end, err);
		sqlite3_str_appendf(sql, ", \"%w\"", column);
		if (column && !strcmp(column, "common_cpu"))
			*cpu_keys |= 1U << i;
	}
	sqlite3_str_appendf(sql, " FROM main.\"%w\"", table);
	sqlite3_free(table);
	return column ? 0 : -1;
}

sqlite3_stmt *pair_events_select(sqlite3 *db, const struct pair_rule *rule, bool *stays_on_cpu,
				 struct error *err)
{
	sqlite3_str *sql = sqlite3_str_new(db);
	sqlite3_stmt *events = NULL;
	unsigned begin_cpus = 0, end_cpus = 0;
	int status = put_select(sql, db, rule, true, &begin_cpus, err);

	sqlite3_str_appendall(sql, " UNION ALL ");
	if (status == 0)
		status = put_select(sql, db, rule, false, &end_cpus, err);
	if (status == 0 && sqlite3_str_errcode(sql))
		status = error_no_memory(err);
	/* An event that is both ends one run before it begins the next. */
	if (status == 0)
		events = sql_prepare(db, err, "%s ORDER BY 1, 2", sqlite3_str_value(sql));
	sqlite3_free(sqlite3_str_finish(sql));
	*stays_on_cpu = begin_cpus & end_cpus;
	return events;
}

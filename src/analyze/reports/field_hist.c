/* SQL cannot choose a table or a column by a parameter, so this makes a view of the chosen field.
 */
#include "analyze/reports/field_hist.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "analyze/io/report.h"
#include "base/bytes.h"
#include "base/suggest.h"

/* No event is longer than 65,535 bytes. */
#define LONGEST_INDEX 5

/* Gives the row of @rows whose first column is @typed, or else explains that there is no such
 * @kind. */
static int find_row(sqlite3_stmt *rows, const char *typed, const char *kind, struct arena *arena,
		    struct error *err)
{
	struct suggestion suggestion = { .typed = typed };
	int status;

	while ((status = sql_step(rows, err)) > 0 && strcasecmp(sql_text(rows, 0), typed) != 0)
		suggestion_offer(&suggestion, arena_strdup(arena, sql_text(rows, 0)));
	if (status == 0)
		suggestion_explain(&suggestion, kind, err);
	buffer_free(&suggestion.all);
	return status > 0 ? 0 : -1;
}

struct chosen_field {
	const char *name;
	const char *sql; /* gives its value in a row of the event's table */
};

/* Its columns are an array's name, its elements' size and sign, and their number if that is fixed.
 */
static sqlite3_stmt *list_arrays(sqlite3 *db, const char *table, struct error *err)
{
	return sql_prepare(
		db, err,
		"SELECT f.name, element_size, is_signed, CASE WHEN kind = 'text' THEN 6 "
		"WHEN size AND c_type NOT GLOB '__*_loc *' THEN size / element_size END "
		"FROM event_fields AS f JOIN event_types AS t ON t.id = f.event "
		"WHERE table_name = %Q AND (kind = 'bytes' AND element_size IN (1, 2, 4, 8) "
		"OR kind = 'text' AND t.name = 'sys_enter' AND f.name = 'args')",
		table);
}

static const char *quoted_column(struct arena *arena, const char *name)
{
	SCOPED(buffer_free) struct buffer sql = { 0 };

	sql_put(&sql, "\"%w\"", name);
	return arena_strdup(arena, buffer_text(&sql));
}

static int choose_number(struct session *session, const char *table, const char *field,
			 struct chosen_field *chosen, struct error *err)
{
	struct arena *arena = &session->call->arena;
	SCOPED_STATEMENT *arrays = list_arrays(session->db, table, err);
	int status;

	while ((status = sql_step(arrays, err)) > 0)
		if (!strcasecmp(sql_text(arrays, 0), field))
			return error_set(err, "%s is an array: name an element, such as '%s[0]'",
					 field, field);
	if (status < 0)
		return -1;

	SCOPED_STATEMENT *fields =
		sql_prepare(session->db, err,
			    "SELECT name FROM pragma_table_info(%Q, 'main') "
			    "WHERE type = 'INTEGER' AND name NOT GLOB 'common_*' AND name <> 'ts'",
			    table);

	if (!fields || find_row(fields, field, "numeric field", arena, err) < 0)
		return -1;
	chosen->name = arena_strdup(arena, sql_text(fields, 0));
	chosen->sql = quoted_column(arena, chosen->name);
	return 0;
}

/* A text trace has a syscall's arguments in hexadecimal, between commas. */
static void give_printed_element(sqlite3_context *context, const char *text, size_t index)
{
	char *end;

	for (; text && index; index--)
		if ((text = strchr(text, ',')))
			text++;
	if (!text)
		return;

	uint64_t value = strtoull(text, &end, 16);

	if (end != text)
		sqlite3_result_int64(context, (int64_t)value);
}

/* This is _element(array, index, size, is_signed, is_big_endian). Past the end it gives NULL. */
static void give_element(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	size_t index = (size_t)sqlite3_value_int(arguments[1]);
	size_t size = (size_t)sqlite3_value_int(arguments[2]);
	bool swap = sqlite3_value_int(arguments[4]) != HOST_BIG_ENDIAN;

	(void)count;
	if (sqlite3_value_type(arguments[0]) == SQLITE_TEXT) {
		give_printed_element(context, (const char *)sqlite3_value_text(arguments[0]),
				     index);
		return;
	}

	const uint8_t *bytes = sqlite3_value_blob(arguments[0]);

	if (!size || size > 8 || size & (size - 1) ||
	    index >= (size_t)sqlite3_value_bytes(arguments[0]) / size)
		return;
	bytes += index * size;
	sqlite3_result_int64(context, sqlite3_value_int(arguments[3])
					      ? load_signed(bytes, size, swap)
					      : (int64_t)load_unsigned(bytes, size, swap));
}

/* @field is NAME[INDEX]. */
static int choose_element(struct session *session, const char *table, const char *field,
			  struct chosen_field *chosen, struct error *err)
{
	struct arena *arena = &session->call->arena;
	const char *digits = strchr(field, '[') + 1;
	size_t length = strspn(digits, "0123456789");

	if (!length || length > LONGEST_INDEX || strcmp(digits + length, "]") != 0)
		return error_usage(err, "%s is no element of an array, such as args[0]", field);

	long index = strtol(digits, NULL, 10);
	const char *name = arena_copy(arena, field, (size_t)(digits - 1 - field));
	SCOPED_STATEMENT *arrays = list_arrays(session->db, table, err);

	if (!arrays || find_row(arrays, name, "array of numbers", arena, err) < 0)
		return -1;

	int64_t count = sql_integer(arrays, 3);

	if (count != NO_VALUE && index >= count)
		return error_set(err, "%s has the elements 0 to %" PRId64, name, count - 1);
	if (sqlite3_create_function(session->db, "_element", 5, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
				    NULL, give_element, NULL, NULL) != SQLITE_OK)
		return sql_error(session->db, err);
	chosen->name = arena_printf(arena, "%s[%ld]", sql_text(arrays, 0), index);
	chosen->sql = arena_printf(arena,
				   "_element(%s, %ld, %d, %d, " SQL_META("byte_order") " IS 'big')",
				   quoted_column(arena, sql_text(arrays, 0)), index,
				   sqlite3_column_int(arrays, 1), sqlite3_column_int(arrays, 2));
	return 0;
}

static int make_view(struct session *session, const char *event, const char *field,
		     struct error *err)
{
	struct invocation *call = session->call;
	const char *colon = strchr(event, ':');
	/* A text trace may not know the system, and then any will do. */
	SCOPED_STATEMENT *events = sql_prepare(
		session->db, err,
		"SELECT CASE WHEN %d THEN name WHEN system IS NULL AND name = %Q THEN %Q ELSE "
		"event END "
		"AS typed, min(table_name), count(*), group_concat(event, ' or ') FROM event_types "
		"WHERE typed NOT NULL GROUP BY 1",
		!colon, colon ? colon + 1 : event, event);

	if (!events || find_row(events, event, "event", &call->arena, err) < 0)
		return -1;
	if (sql_integer(events, 2) > 1)
		return error_set(err, "%s could be %s", event, sql_text(events, 3));

	const char *table = sql_text(events, 1);
	struct chosen_field chosen;

	if ((strchr(field, '[') ? choose_element : choose_number)(session, table, field, &chosen,
								  err) < 0)
		return error_prefix(err, "%s", event);
	parameter_set(call, "field_event",
		      text_cell(arena_strdup(&call->arena, sql_text(events, 3))));
	parameter_set(call, "field_name", text_cell(chosen.name));
	return sql_run(session->db, err,
		       "CREATE TEMP VIEW field_values (value, ts, cpu, task, seq) AS "
		       "SELECT %s, ts, common_cpu, common_task, common_seq FROM main.\"%w\"",
		       chosen.sql, table);
}

static int check_options(const struct invocation *call, struct error *err)
{
	static const char *const of_classes[] = { "kwork", "name", "delay",   "metric",
						  "merge", "top",  "raise",   "pair",
						  "sort",  "live", "use_bpf", "query_file" };

	for (size_t i = 0; i < ARRAY_SIZE(of_classes); i++)
		if (parameter_find(call, of_classes[i]))
			return error_usage(err,
					   "--field reads a recorded event and not a class, so "
					   "it can be narrowed only by --time, -C, -p and -t");
	return 0;
}

int run_field_hist(struct invocation *call, struct error *err)
{
	SCOPED(session_close) struct session session = session_of(call);
	char *event = arena_strdup(&call->arena, parameter_text(call, "field"));
	char *dot = strrchr(event, '.');

	if (!dot || dot == event || !dot[1])
		return error_usage(err, "--field takes EVENT.FIELD, such as block_rq_issue.bytes");
	*dot = '\0';
	if (check_options(call, err) < 0 ||
	    report_start(&session, query_builtin_text("spreads/field-hist"), err) < 0)
		return -1;
	session_need_event(&session, event);
	needs_add(&session.needs, "event_fields");
	if (session_open(&session, NULL, err) < 0)
		return -1;
	if (make_view(&session, event, dot + 1, err) < 0)
		return error_prefix(err, "--field");
	return report_deliver(&session, err);
}

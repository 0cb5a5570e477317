#include "store/schema.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/embedded.h"
#include "store/functions/functions.h"
#include "store/write/measures.h"

#define TABLES_FILE "queries/schema/tables.sql"
#define VIEWS_FILE "queries/schema/views.sql"
#define CREATE_VIEW "\nCREATE VIEW "

int schema_create_totals(sqlite3 *db, const char *name, bool temporary, struct error *err)
{
	const char *model = strstr(embedded_text(TABLES_FILE), "\nCREATE TABLE block_totals (");
	const char *columns = strchr(model + 1, '\n');

	return sql_run(db, err, "CREATE %s TABLE %s ( -- Sums by key.%.*s\n)",
		       temporary ? "TEMP" : "", name, (int)(strstr(columns, "\n);") - columns),
		       columns);
}

static int create_all(sqlite3 *db, struct error *err)
{
	if (sql_run(db, err, "BEGIN; %s", embedded_text(TABLES_FILE)) < 0 ||
	    schema_create_totals(db, "event_totals", false, err) < 0)
		return -1;
	for (size_t i = 0; i < MEASURE_COUNT; i++)
		if (schema_create_totals(db, measures[i].name, false, err) < 0)
			return -1;
	return sql_run(db, err, "%s; COMMIT", embedded_text(VIEWS_FILE));
}

sqlite3 *schema_open_empty(struct error *err)
{
	sqlite3 *db = NULL;

	if (sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
		error_format(err, "%s", sqlite3_errmsg(db));
	else if (functions_register(db, NULL, err) == 0 && create_all(db, err) == 0)
		return db;
	sqlite3_close(db);
	return NULL;
}

static void put_selection_views(struct buffer *sql, const struct selection *selection)
{
	const char *separator = "";

	buffer_printf(sql,
		      "CREATE TEMP VIEW selection AS SELECT %lld AS from_ns, %lld AS to_ns, "
		      "%d AS all_cpus;"
		      "CREATE TEMP VIEW selected_cpus AS SELECT cpu FROM cpus",
		      (long long)selection->from, (long long)selection->to, !selection->cpus);
	if (selection->cpus) {
		buffer_put_text(sql, " WHERE cpu IN (");
		for (int cpu = 0; cpu <= selection->cpus->highest; cpu++) {
			if (cpu_list_has(selection->cpus, cpu)) {
				buffer_printf(sql, "%s%d", separator, cpu);
				separator = ",";
			}
		}
		buffer_put_text(sql, ")");
	}
	buffer_put_text(sql, ";");
}

/* SQLite would fetch these from `selection` again for every row. As constants they cost nothing. */
static void put_with_constants(struct buffer *sql, const char *view, const char *end,
			       const struct selection *selection)
{
	const struct {
		const char *text;
		int64_t value;
	} constants[] = {
		{ "selection AS w, ", NO_VALUE },
		{ "w.from_ns", selection->from },
		{ "w.to_ns", selection->to },
		{ "w.all_cpus", !selection->cpus },
	};

	while (view < end) {
		size_t i = 0, plain = strcspn(view + 1, "sw") + 1;

		while (i < ARRAY_SIZE(constants) &&
		       strncmp(view, constants[i].text, strlen(constants[i].text)) != 0)
			i++;
		if (i == ARRAY_SIZE(constants) || isalnum((unsigned char)view[-1])) {
			buffer_put(sql, view, MIN(plain, (size_t)(end - view)));
			view += plain;
			continue;
		}
		if (constants[i].value != NO_VALUE)
			buffer_printf(sql, "%lld", (long long)constants[i].value);
		view += strlen(constants[i].text);
	}
}

int schema_create_temporary_views(sqlite3 *db, const struct selection *selection, struct error *err)
{
	struct buffer sql = { 0 };

	put_selection_views(&sql, selection);
	for (const char *view = strstr(embedded_text(VIEWS_FILE), CREATE_VIEW), *next; view;
	     view = next) {
		view += strlen(CREATE_VIEW);
		next = strstr(view, CREATE_VIEW);
		if (!strncmp(view, "selection ", 10) || !strncmp(view, "selected_cpus ", 14))
			continue;
		buffer_put_text(&sql, "\nCREATE TEMP VIEW ");
		put_with_constants(&sql, view, next ? next : view + strlen(view), selection);
	}

	const char *text = buffer_text(&sql);
	int status = buffer_check(&sql, err) < 0 ? -1 : sql_run(db, err, "%s", text);

	buffer_free(&sql);
	return status;
}

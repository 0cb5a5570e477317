#include "report/statement.h"

#include "base/utf8.h"
#include "report/sql_mistake.h"
#include "store/restate/restate.h"
#include "store/schema.h"

void statement_bind(sqlite3_stmt *statement, int index, const struct cell *value)
{
	struct buffer text = { 0 };

	if (value->type == CELL_INTEGER) {
		sqlite3_bind_int64(statement, index, value->integer);
	} else if (value->type == CELL_REAL) {
		sqlite3_bind_double(statement, index, value->real);
	} else if (value->type == CELL_TEXT) {
		/* The loader repairs names too, so one matches however it is typed. */
		utf8_put_repaired(&text, value->bytes, value->size);
		sqlite3_bind_text(statement, index, buffer_text(&text), -1, SQLITE_TRANSIENT);
		buffer_free(&text);
	}
}

static int bind_all(sqlite3_stmt *statement, const struct parameters *parameters, bool strict,
		    struct error *err)
{
	for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
		const char *name = sqlite3_bind_parameter_name(statement, i);
		const struct cell *value = name ? parameters_get(parameters, name + 1) : NULL;

		if (value)
			statement_bind(statement, i, value);
		else if (strict && name)
			return error_set(err, "%s has no value; give it one with --param %s=VALUE",
					 name, name + 1);
		else if (strict)
			return error_set(err, "parameters need names, such as :limit");
	}
	return 0;
}

void statement_bind_given(sqlite3_stmt *statement, const struct parameters *parameters)
{
	struct error ignored;

	bind_all(statement, parameters, false, &ignored);
}

int statement_prepare(sqlite3 *db, const struct section *section, const char **sql,
		      const struct parameters *parameters, sqlite3_stmt **statement,
		      struct error *err)
{
	for (*statement = NULL; !*statement && **sql;) {
		const char *start = *sql;

		schema_yield_name(db, start);
		if (sqlite3_prepare_v2(db, start, -1, statement, sql) != SQLITE_OK) {
			sql_mistake_explain(db, section, start, err);
			return -1;
		}
	}
	if (*statement && section->is_plain)
		restate_to_seek(statement);
	/* A report's unset parameter is an option not given. In plain SQL it is a slip. */
	if (!*statement || bind_all(*statement, parameters, section->is_plain, err) == 0)
		return 0;
	sqlite3_finalize(*statement);
	*statement = NULL;
	return -1;
}

static bool template_uses(const char *template, const char *name)
{
	for (const char *at = template; at && (at = strchr(at, '{')); at++)
		if (strcspn(at + 1, ":}") == strlen(name) && !strncmp(at + 1, name, strlen(name)))
			return true;
	return false;
}

bool layout_shows(const struct layout *layout, const char *name)
{
	return template_uses(layout->row, name) || template_uses(layout->group, name) ||
	       (layout->group && !strcmp(layout->group_column, name));
}

/* Lists the shown columns. It gives NULL if they are all or none, or if two share a name. */
static char *list_shown(sqlite3_stmt *statement, const struct layout *layout)
{
	sqlite3_str *list = sqlite3_str_new(NULL);
	int count = sqlite3_column_count(statement), shown = 0;
	bool distinct = true;

	for (int i = 0; i < count; i++) {
		const char *name = statement_column_name(statement, i);

		for (int earlier = 0; earlier < i; earlier++)
			distinct &=
				sqlite3_stricmp(name, sqlite3_column_name(statement, earlier)) != 0;
		if (layout ? layout_shows(layout, name) : name[0] != '_')
			sqlite3_str_appendf(list, "%s\"%w\"", shown++ ? ", " : "", name);
	}
	if (!distinct || shown == count)
		sqlite3_str_reset(list);
	return sqlite3_str_finish(list);
}

sqlite3_stmt *statement_narrow(sqlite3_stmt *statement, const struct parameters *parameters,
			       const struct layout *layout)
{
	char *columns = list_shown(statement, layout);
	const char *sql = sqlite3_sql(statement);
	int size = (int)strlen(sql);
	sqlite3_stmt *narrow = NULL;
	struct error ignored;

	/* SQLite keeps a subquery's order when the outer query does nothing but pick columns. */
	if (columns && *columns)
		narrow = sql_prepare(sqlite3_db_handle(statement), &ignored,
				     "SELECT %s FROM (%.*s\n)", columns,
				     size - (sql[size - 1] == ';'), sql);
	sqlite3_free(columns);
	if (narrow)
		statement_bind_given(narrow, parameters);
	return narrow;
}

#include "analyze/commands/portable_schema.h"

#include <fnmatch.h>
#include <unistd.h>

#include "base/file.h"
#include "base/inputs.h"
#include "base/limits.h"

#define TABLE_START "CREATE TABLE "
#define PARTITION_LINE "  trace VARCHAR"

static const char *const type_names[] = {
	[PORTABLE_INTEGER] = "BIGINT",
	[PORTABLE_REAL] = "DOUBLE PRECISION",
	[PORTABLE_TEXT] = "VARCHAR",
};

int portable_schema_start(struct portable_schema *schema, struct error *err)
{
	if (sqlite3_open(":memory:", &schema->db) != SQLITE_OK)
		return sql_error(schema->db, err);
	return sql_run(schema->db, err,
		       "CREATE TABLE columns (owner, name, type, UNIQUE (owner, name))");
}

void portable_schema_free(struct portable_schema *schema)
{
	sqlite3_close(schema->db);
}

/* Both names are quoted already. */
static int add_column(struct portable_schema *schema, const char *table, const char *column,
		      enum portable_type type, struct error *err)
{
	return sql_run(schema->db, err,
		       "INSERT INTO columns VALUES (%Q, %Q, %d) "
		       "ON CONFLICT (owner, name) DO UPDATE SET type = max(type, excluded.type)",
		       table, column, (int)type);
}

static int read_column(struct portable_schema *schema, const char *table, char *line,
		       struct error *err)
{
	char *quote = strrchr(line, '"');
	enum portable_type type = PORTABLE_TEXT;

	while (type > PORTABLE_INTEGER && !strstr(quote, type_names[type]))
		type--;
	quote[1] = '\0';
	return add_column(schema, table, line, type, err);
}

int portable_schema_read(struct portable_schema *schema, const char *path, struct error *err)
{
	struct buffer text = { 0 };
	const char *table = NULL;

	if (access(path, F_OK) < 0)
		return 0;

	int status = read_path(path, LIMIT_SECTION_SIZE, &text, err);

	inputs_remove_path(path);
	buffer_put(&text, "", 1);
	for (char *rest = text.failed ? NULL : (char *)text.data; rest && status == 0;) {
		char *line = strsep(&rest, "\n");

		if (!fnmatch(TABLE_START "\"*\" (", line, 0)) {
			line[strlen(line) - 2] = '\0';
			table = line + strlen(TABLE_START);
		} else if (table && !fnmatch("  \"*\" *", line, 0)) {
			status = read_column(schema, table, line + 2, err);
		}
	}
	if (status == 0)
		status = buffer_check(&text, err);
	buffer_free(&text);
	return status;
}

/* For a column that had no value. A view's computed columns declare no type, so the name tells. */
static enum portable_type expected_type(sqlite3_stmt *rows, int column)
{
	static const char *const of_text[] = { "*comm",	 "*name", "*class",
					       "module", "waker", "value" };
	const char *declared = sqlite3_column_decltype(rows, column);

	if (declared && *declared)
		return strstr(declared, "INT") ? PORTABLE_INTEGER : PORTABLE_TEXT;
	for (size_t i = 0; i < ARRAY_SIZE(of_text); i++)
		if (!fnmatch(of_text[i], sqlite3_column_name(rows, column), 0))
			return PORTABLE_TEXT;
	return PORTABLE_INTEGER;
}

int portable_schema_add(struct portable_schema *schema, const char *table, sqlite3_stmt *rows,
			const enum portable_type *seen, struct error *err)
{
	char *owner = sqlite3_mprintf("\"%w\"", table);
	int status = 0;

	for (int i = 0; status == 0 && i < sqlite3_column_count(rows); i++) {
		char *name = sqlite3_mprintf("\"%w\"", sqlite3_column_name(rows, i));

		status = owner && name ? add_column(schema, owner, name,
						    seen[i] ? seen[i] : expected_type(rows, i), err)
				       : error_no_memory(err);
		sqlite3_free(name);
	}
	sqlite3_free(owner);
	return status;
}

static int put_tables(struct portable_schema *schema, struct sink *sink, bool is_partitioned,
		      struct error *err)
{
	sqlite3_stmt *columns =
		sql_prepare(schema->db, err,
			    "SELECT owner, name, type, lag(owner) OVER w IS NOT owner, "
			    "lead(owner) OVER w IS NOT owner FROM columns "
			    "WINDOW w AS (ORDER BY owner, rowid) ORDER BY owner, rowid");
	int status = columns ? 1 : -1;

	while (status > 0 && (status = sql_step(columns, err)) > 0) {
		if (sqlite3_column_int(columns, 3)) {
			sink_put_text(sink, "\n" TABLE_START);
			sink_put_text(sink, sql_text(columns, 0));
			sink_put_text(sink, " (\n");
		}
		sink_put_text(sink, "  ");
		sink_put_text(sink, sql_text(columns, 1));
		sink_printf(sink, " %s%s", type_names[sqlite3_column_int(columns, 2)],
			    !sqlite3_column_int(columns, 4) ? ",\n"
			    : is_partitioned		    ? ",\n" PARTITION_LINE "\n);\n"
							    : "\n);\n");
	}
	sqlite3_finalize(columns);
	return status;
}

int portable_schema_write(struct portable_schema *schema, const char *path, bool is_partitioned,
			  struct error *err)
{
	struct destination *out = destination_open(path, err);

	if (!out)
		return -1;
	sink_put_text(
		&out->sink,
		"-- Written by kwork-analyze export. Times are nanoseconds, an empty field is "
		"NULL,\n-- and addresses keep their bit pattern, so the kernel's are negative.\n");
	return destination_close(out, put_tables(schema, &out->sink, is_partitioned, err), err);
}

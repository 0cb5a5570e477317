#include "analyze/commands/dot_commands.h"

#include <stdio.h>

#include "analyze/io/report.h"
#include "base/files/inputs.h"
#include "base/suggest.h"
#include "cli/messages.h"
#include "report/users_files.h"

#define BLANKS " \t\r"
#define MOST_OPEN_SCRIPTS 8

/* A TEMP object that hides a stored one is listed once, as the stored one. */
#define OBJECTS                                                                                    \
	"(SELECT * FROM main.sqlite_schema UNION ALL SELECT * FROM temp.sqlite_schema WHERE "      \
	"name NOT GLOB '_*' AND name NOT IN (SELECT name FROM main.sqlite_schema))"
#define ATTACHED                                                                                   \
	"(SELECT * FROM pragma_table_list WHERE schema NOT IN ('main', 'temp') AND name NOT GLOB " \
	"'_*' AND name NOT GLOB 'sqlite_*')"

int conversation_run_sql(struct conversation *talk, const char *sql, struct error *err)
{
	struct session *session = talk->session;
	double start = progress_seconds();

	query_free(&session->query);
	session->query = (struct query){ 0 };
	if (query_parse(&session->query, sql, &session->call->parameters, err) < 0)
		return -1;

	int status = talk->output ? report_write(session, &talk->output->sink, err)
				  : report_deliver(session, err);

	if (talk->shows_time && session->query.has_statement)
		printf("Time: %.3f s\n", progress_seconds() - start);
	fflush(stdout);
	return status;
}

static int list_tables(struct conversation *talk, const char *pattern, struct error *err)
{
	char *sql = allocated(
		sqlite3_mprintf("SELECT name, type FROM (SELECT name, type FROM " OBJECTS
				" UNION ALL SELECT schema || '.' || name, 'table' FROM " ATTACHED
				") WHERE name LIKE %Q ORDER BY 1",
				*pattern ? pattern : "%"));
	int status = conversation_run_sql(talk, sql, err);

	sqlite3_free(sql);
	return status;
}

static void print_harmless(const char *text)
{
	for (; text && *text; text++)
		putchar((unsigned char)*text < ' ' && *text != '\n' ? '?' : *text);
}

static int print_columns(sqlite3 *db, const char *schema, const char *name, struct error *err)
{
	SCOPED_STATEMENT *columns = sql_prepare(
		db, err, "SELECT trim(name || ' ' || type) FROM pragma_table_info(%Q, %Q)", name,
		schema);
	int status, count = 0;

	while ((status = sql_step(columns, err)) > 0) {
		fputs(count++ ? ", " : "-- Columns: ", stdout);
		print_harmless(sql_text(columns, 0));
	}
	putchar('\n');
	return status;
}

/* Gives how many tables of attached traces it has shown, or -1. */
static int show_attached(sqlite3 *db, const char *name, struct error *err)
{
	SCOPED_STATEMENT *tables =
		sql_prepare(db, err,
			    "SELECT schema, name, schema || '.' || name FROM " ATTACHED
			    " WHERE schema || '.' || name LIKE %Q ORDER BY 3",
			    name);
	int status, shown = 0;

	for (; (status = sql_step(tables, err)) > 0; shown++) {
		print_harmless(sql_text(tables, 2));
		putchar('\n');
		if (print_columns(db, sql_text(tables, 0), sql_text(tables, 1), err) < 0)
			return -1;
	}
	return status < 0 ? -1 : shown;
}

/* The definition of a table names its columns, and so do our own, which have comments. */
static int show_schema(struct conversation *talk, const char *name, struct error *err)
{
	sqlite3 *db = talk->session->db;
	SCOPED_STATEMENT *entries = sql_prepare(
		db, err,
		"SELECT sql, name, type IN ('table', 'view') AND sql NOT LIKE 'CREATE TABLE%%' AND "
		"(sql LIKE '%%SELECT *%%' OR sql NOT LIKE '%%, -- %%') FROM " OBJECTS
		" WHERE name LIKE %Q AND sql NOT NULL",
		*name ? name : "%");
	int status, shown = 0;

	for (; (status = sql_step(entries, err)) > 0; shown++) {
		print_harmless(sql_text(entries, 0));
		puts(";");
		if (sql_integer(entries, 2) &&
		    print_columns(db, NULL, sql_text(entries, 1), err) < 0)
			return -1;
	}
	if (status < 0 || shown)
		return status;
	shown = show_attached(db, name, err);
	return shown ? MIN(shown, 0) : error_set(err, "no table or view %s", name);
}

static int set_mode(struct conversation *talk, const char *format, struct error *err)
{
	static const char *const formats[] = { "text", "csv", "json" };
	size_t at = column_named(formats, ARRAY_SIZE(formats), format);

	/* These are sqlite3's names for a text table. */
	if (*format && sql_mentions("column table box", format))
		at = 0;
	if (at == ARRAY_SIZE(formats))
		return error_set(err, ".mode takes text, csv or json");
	parameter_set(talk->session->call, "format", text_cell(formats[at]));
	return 0;
}

/* Most scripts for sqlite3 start with this. */
static int set_headers(struct conversation *talk, const char *setting, struct error *err)
{
	(void)talk;
	return strcasecmp(setting, "on") ? error_set(err, ".headers are always on") : 0;
}

static int set_timer(struct conversation *talk, const char *setting, struct error *err)
{
	if (*setting && strcasecmp(setting, "on") != 0 && strcasecmp(setting, "off") != 0)
		return error_set(err, ".timer takes on or off");
	talk->shows_time = strcasecmp(setting, "off") != 0;
	return 0;
}

int conversation_end_output(struct conversation *talk, struct error *err)
{
	struct destination *output = talk->output;

	talk->output = NULL;
	return output ? destination_close(output, 0, err) : 0;
}

static int set_output(struct conversation *talk, const char *path, struct error *err)
{
	if (conversation_end_output(talk, err) < 0)
		return -1;
	if (!*path || !strcmp(path, "stdout"))
		return 0;
	if (inputs_check_output(path, err) < 0)
		return -1;
	talk->output = destination_open(arena_strdup(&talk->session->call->arena, path), err);
	return talk->output ? 0 : -1;
}

/* The SQL between a script's dot commands keeps its place in the file, for the sake of errors. */
static int run_script(struct conversation *talk, char *text, struct error *err)
{
	SCOPED(buffer_free) struct buffer sql = { 0 };
	int status = 0;

	for (size_t number = 1; status == 0 && text; number++) {
		char *line = strsep(&text, "\n");

		if (*line != '.' || (*sql_skip_comments(buffer_text(&sql)) &&
				     !sqlite3_complete(buffer_text(&sql)))) {
			buffer_printf(&sql, "%s\n", line);
			continue;
		}
		if (conversation_run_sql(talk, buffer_text(&sql), err) < 0)
			return -1;
		status = conversation_run_dot_command(talk, line, err);
		sql.size = 0;
		buffer_put_repeated(&sql, '\n', number);
	}
	return status ? status : conversation_run_sql(talk, buffer_text(&sql), err);
}

static int read_script(struct conversation *talk, const char *path, struct error *err)
{
	SCOPED(arena_free) struct arena arena = { 0 };

	if (!*path)
		return error_set(err, ".read takes a file");
	if (talk->open_scripts == MOST_OPEN_SCRIPTS)
		return error_set(err, "scripts read each other more than %d deep",
				 MOST_OPEN_SCRIPTS);

	char *text = users_file_read(path, &arena, err);

	if (!text)
		return -1;
	talk->open_scripts++;

	int status = run_script(talk, text, err);

	talk->open_scripts--;
	return status < 0 ? error_prefix(err, "%s", path) : status;
}

static int show_help(struct conversation *talk, const char *argument, struct error *err)
{
	(void)talk, (void)argument, (void)err;
	puts("End a statement with ;  Ctrl-C stops or drops one. Tab completes a name.");
	for (const struct dot_command *command = dot_commands; command->name; command++)
		printf("%-8s %-7s %s\n", command->name, command->argument, command->help);
	return 0;
}

static int leave(struct conversation *talk, const char *argument, struct error *err)
{
	(void)talk, (void)argument, (void)err;
	return 1;
}

const struct dot_command dot_commands[] = {
	{ ".tables", "[NAME]", "list the tables and views; % in a name stands for anything",
	  list_tables },
	{ ".schema", "[NAME]", "show their columns, with what each means", show_schema },
	{ ".mode", "FORMAT", "write rows as text, csv or json", set_mode },
	{ ".headers", "on", "as in sqlite3; they are always on", set_headers },
	{ ".output", "[FILE]", "write rows to the file, until the next .output or the end",
	  set_output },
	{ ".read", "FILE", "run the statements and dot commands in the file", read_script },
	{ ".timer", "on|off", "show how long each statement takes", set_timer },
	{ ".help", "", "show this list", show_help },
	{ ".quit", "", "leave, as Ctrl-D does", leave },
	{ ".exit", "", "the same", leave },
	{ 0 },
};

/* The argument is the rest of the line, which people may put in quotes or end with a semicolon. */
static const char *bare_argument(char *text)
{
	char *end = text + strlen(text);

	text += strspn(text, BLANKS);
	while (end > text && strchr(BLANKS ";", end[-1]))
		end--;
	if (end - text >= 2 && strchr("'\"", *text) && end[-1] == *text)
		text++, end--;
	*end = '\0';
	return text;
}

int conversation_run_dot_command(struct conversation *talk, char *line, struct error *err)
{
	const char *word = strsep(&line, BLANKS ";");
	int row = suggest_row(dot_commands, ARRAY_SIZE(dot_commands) - 1, sizeof(*dot_commands),
			      word, "command", err);
	int status =
		row < 0 ? -1 : dot_commands[row].run(talk, line ? bare_argument(line) : "", err);

	fflush(stdout);
	return status;
}

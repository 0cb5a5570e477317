#include "analyze/commands/prompt.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* This comes after stdio.h, which it needs. */
#include <editline/readline.h>

#include "analyze/io/report.h"
#include "cli/messages.h"

#define HISTORY_LINES 1000
#define HELP                                                                                       \
	"End a statement with ;  Ctrl-C stops or drops one.\n"                                     \
	".tables          list the tables and views\n"                                             \
	".schema [NAME]   show their columns, with what each means\n"                              \
	".mode FORMAT     write rows as text, csv or json\n"                                       \
	".quit            leave, as Ctrl-D does\n"

/* The TEMP objects include those that an older database lacks. */
#define OBJECTS                                                                                    \
	"(SELECT * FROM main.sqlite_schema UNION ALL SELECT * FROM temp.sqlite_schema WHERE "      \
	"name NOT GLOB '_*' AND name NOT IN (SELECT name FROM main.sqlite_schema))"

static sqlite3 *interruptible;
static volatile sig_atomic_t interrupted;

static void interrupt(int signal_number)
{
	(void)signal_number;
	interrupted = 1;
	/* NOLINTNEXTLINE(bugprone-signal-handler): it only sets a flag, and is meant for this. */
	sqlite3_interrupt(interruptible);
}

static int run_statements(struct session *session, const char *sql, struct error *err)
{
	query_free(&session->query);
	session->query = (struct query){ 0 };
	if (query_parse(&session->query, sql, &session->call->parameters, err) < 0)
		return -1;
	return report_deliver(session, err);
}

static int show_schema(struct session *session, const char *name, struct error *err)
{
	SCOPED_STATEMENT *entries = sql_prepare(
		session->db, err, "SELECT sql FROM " OBJECTS " WHERE name LIKE %Q AND sql NOT NULL",
		*name ? name : "%");
	int status, shown = 0;

	for (; (status = sql_step(entries, err)) > 0; shown++) {
		for (const char *at = sql_text(entries, 0); at && *at; at++)
			putchar((unsigned char)*at < ' ' && *at != '\n' ? '?' : *at);
		puts(";");
	}
	return status == 0 && !shown ? error_set(err, "no table or view %s", name) : status;
}

static int set_mode(struct invocation *call, const char *format, struct error *err)
{
	static const char *const formats[] = { "text", "csv", "json" };
	size_t at = column_named(formats, ARRAY_SIZE(formats), format);

	if (at == ARRAY_SIZE(formats))
		return error_set(err, ".mode takes text, csv or json");
	parameter_set(call, "format", text_cell(formats[at]));
	return 0;
}

/* A result of 1 asks to leave. */
static int run_dot_command(struct session *session, char *line, struct error *err)
{
	const char *word = strtok_r(line, " ;", &line), *argument = strtok_r(NULL, " ;", &line);

	if (!strcmp(word, ".quit") || !strcmp(word, ".exit"))
		return 1;
	if (!strcmp(word, ".tables"))
		return run_statements(session, "SELECT name, type FROM " OBJECTS " ORDER BY 1",
				      err);
	if (!strcmp(word, ".schema"))
		return show_schema(session, argument ? argument : "", err);
	if (!strcmp(word, ".mode"))
		return set_mode(session->call, argument ? argument : "", err);
	if (!strcmp(word, ".help"))
		return fputs(HELP, stdout) < 0 ? error_errno(err, "standard output") : 0;
	return error_set(err, "unknown command %s; .help lists them", word);
}

/* Gives NULL at the end of input. Ctrl-C drops the unfinished statement in @sql. */
static char *read_line(struct buffer *sql)
{
	for (;;) {
		interrupted = 0;

		char *line = readline(sql->size ? "  ...> " : "kwork> ");

		if (line || !interrupted)
			return line;
		sql->size = 0;
		putchar('\n');
	}
}

static void converse(struct session *session)
{
	SCOPED(buffer_free) struct buffer sql = { 0 };
	struct error err;
	int status = 0;

	for (char *line; status != 1 && (line = read_line(&sql)); free(line)) {
		status = 0;
		if (!line[strspn(line, " \t")])
			continue;
		add_history(line);
		if (!sql.size && line[0] == '.') {
			status = run_dot_command(session, line, &err);
		} else {
			buffer_printf(&sql, "%s\n", line);
			if (!sqlite3_complete(buffer_text(&sql)))
				continue;
			status = run_statements(session, buffer_text(&sql), &err);
			sql.size = 0;
		}
		fflush(stdout);
		if (status < 0)
			message(MESSAGE_ERROR, "%s", err.message);
	}
	if (status != 1)
		putchar('\n');
}

int run_prompt(struct invocation *call, struct error *err)
{
	const char *home = getenv("HOME");
	const char *history = home ? arena_printf(&call->arena, "%s/.kwork_history", home) : NULL;
	SCOPED(session_close) struct session session = session_of(call);

	if (parameter_find(call, "output"))
		return error_usage(err, "-o needs a statement; the prompt writes to the terminal");
	session.needs.everything = true;
	if (report_open(&session, "", err) < 0 || report_write(&session, NULL, err) < 0)
		return -1;
	setlocale(LC_CTYPE, "");
	interruptible = session.db;
	/* There is no SA_RESTART, so that the signal always ends a read. */
	sigaction(SIGINT, &(struct sigaction){ .sa_handler = interrupt }, NULL);
	stifle_history(HISTORY_LINES);
	if (history)
		read_history(history);
	puts("Type SQL, or .help");
	converse(&session);
	signal(SIGINT, SIG_DFL);
	if (history)
		write_history(history);
	return 0;
}

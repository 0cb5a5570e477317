#include "analyze/commands/prompt.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* This comes after stdio.h, which it needs. */
#include <editline/readline.h>

#include "analyze/commands/dot_commands.h"
#include "analyze/io/report.h"
#include "cli/messages.h"
#include "store/names.h"

#define HISTORY_LINES 1000
#define WORD_BREAKS " \t\n\"'(),;=<>+-*/|"

/* Neither a signal's handler nor libedit's callbacks take a context. */
static sqlite3 *prompt_db;
static struct buffer unfinished_sql;
static volatile sig_atomic_t interrupted;

static void interrupt(int signal_number)
{
	(void)signal_number;
	interrupted = 1;
	/* NOLINTNEXTLINE(bugprone-signal-handler): it only sets a flag, and is meant for this. */
	sqlite3_interrupt(prompt_db);
}

/* libedit asks for the matches one by one, with a @count of those that it has had. */
static char *next_match(const char *word, int count)
{
	static struct arena arena;
	static sql_names names;
	static size_t next;
	/* What comes before a dot, as in t.name, stays as it is. */
	int kept = *word != '.' && strrchr(word, '.') ? (int)(strrchr(word, '.') - word) + 1 : 0;

	if (!count) {
		const char *line = arena_copy(&arena, rl_line_buffer, (size_t)rl_point);
		const char *all =
			arena_printf(&arena, "%s%s", buffer_text(&unfinished_sql), rl_line_buffer);
		const char *start = line + strlen(line) - strlen(word);
		bool is_table = *line == '.' || sql_expects_table(line, start);

		next = 0;
		if (*line == '.' && start == line)
			for (const struct dot_command *command = dot_commands; command->name;
			     command++)
				*array_push(&names) = command->name;
		else
			sql_names_list(prompt_db,
				       NAME_OF_TABLE |
					       (is_table ? 0 : NAME_OF_COLUMN | NAME_OF_FUNCTION),
				       strcasestr(all, "FROM") ? all : NULL, &names, &arena);
	}
	for (; next < names.count; next++)
		if (!strncasecmp(names.items[next], word + kept, strlen(word + kept)))
			return allocated(strdup(
				arena_printf(&arena, "%.*s%s", kept, word, names.items[next++])));
	free(names.items);
	names = (sql_names){ 0 };
	arena_free(&arena);
	return NULL;
}

/* With no match, libedit goes on to complete the name of a file, unless it is told not to. */
static char **complete(const char *word, int start, int end)
{
	bool takes_file = !strncmp(rl_line_buffer, ".read ", strlen(".read ")) ||
			  !strncmp(rl_line_buffer, ".output ", strlen(".output "));

	(void)start, (void)end;
	rl_attempted_completion_over = !takes_file;
	return takes_file ? NULL : rl_completion_matches(word, next_match);
}

/* Gives NULL at the end of input. Ctrl-C drops the unfinished statement. */
static char *read_line(void)
{
	for (;;) {
		interrupted = 0;

		char *line = readline(unfinished_sql.size ? "  ...> " : "kwork> ");

		if (line || !interrupted)
			return line;
		unfinished_sql.size = 0;
		putchar('\n');
	}
}

/* Whole comments are no start of a statement. */
static bool is_between_statements(void)
{
	SCOPED(buffer_free) struct buffer after_one = { 0 };

	buffer_printf(&after_one, "SELECT 1;%s", buffer_text(&unfinished_sql));
	return sqlite3_complete(buffer_text(&after_one));
}

/* A result of 1 asks to leave. */
static int take_line(struct conversation *talk, char *line, struct error *err)
{
	if (line[0] == '.' && is_between_statements()) {
		unfinished_sql.size = 0;
		return conversation_run_dot_command(talk, line, err);
	}
	buffer_printf(&unfinished_sql, "%s\n", line);

	const char *sql = buffer_text(&unfinished_sql);

	if (!sqlite3_complete(sql))
		return 0;
	unfinished_sql.size = 0;
	return conversation_run_sql(talk, sql, err);
}

static int converse(struct session *session, struct error *err)
{
	struct conversation talk = { .session = session };
	int status = 0;

	for (char *line; status != 1 && (line = read_line()); free(line)) {
		if (!line[strspn(line, " \t")])
			continue;
		add_history(line);
		status = take_line(&talk, line, err);
		if (status < 0)
			message(MESSAGE_ERROR, "%s", err->message);
	}
	if (status != 1)
		putchar('\n');
	buffer_free(&unfinished_sql);
	return conversation_end_output(&talk, err);
}

int run_prompt(struct invocation *call, struct error *err)
{
	const char *home = getenv("HOME");
	const char *history = home ? arena_printf(&call->arena, "%s/.kwork_history", home) : NULL;
	SCOPED(session_close) struct session session = session_of(call);

	if (parameter_find(call, "output"))
		return error_usage(err, "-o needs a statement; at the prompt, use .output");
	session.needs.everything = session.needs.seeks_always = true;
	if (report_open(&session, "", err) < 0 || report_write(&session, NULL, err) < 0)
		return -1;
	setlocale(LC_CTYPE, "");
	prompt_db = session.db;
	/* There is no SA_RESTART, so that the signal always ends a read. */
	sigaction(SIGINT, &(struct sigaction){ .sa_handler = interrupt }, NULL);
	rl_attempted_completion_function = complete;
	rl_basic_word_break_characters = WORD_BREAKS;
	stifle_history(HISTORY_LINES);
	if (history)
		read_history(history);
	puts("Type SQL, or .help");

	int status = converse(&session, err);

	signal(SIGINT, SIG_DFL);
	if (history)
		write_history(history);
	return status;
}

#include "analyze/commands/commands.h"

#include <stdlib.h>

#include "analyze/io/report.h"
#include "analyze/reports/report_command.h"
#include "base/embedded.h"
#include "base/suggest.h"
#include "cli/messages.h"
#include "report/users_files.h"

static const struct command *const written_in_c[] = {
	&import_command, &html_command,	   &export_command, &convert_command,
	&sql_command,	 &queries_command, &record_command, &help_command,
};

/* It works as command_find() does, on the user's file at @path, or else on the built-in one. */
static int read_report(struct invocation *call, const char *name, const char *path,
		       const struct command **found, struct error *err)
{
	struct command *command = arena_alloc(&call->arena, sizeof(*command));

	command->name = name;
	command->path = path;
	command->summary = path ? arena_printf(&call->arena, "Run %s", path) : NULL;
	command->text = path ? users_file_read(path, &call->arena, err) : query_builtin_text(name);
	if (!command->text)
		return path ? -1 : 0;
	if (report_command_declare(command, &call->arena, err) < 0)
		return error_prefix(err, "%s", path ?: name);
	/* A built-in file with no summary serves another command, as perfetto.sql does convert. */
	if (command->summary)
		*found = command;
	return command->summary != NULL;
}

/* Only the file of that name is read, so that no other can break or slow the command. */
int command_find(struct invocation *call, const char *word, const struct command **found,
		 struct error *err)
{
	static const char *const from_perf[] = { "report", "latency", "timehist", "record" };

	if (strchr(".-", *word) || strchr(word, '/'))
		return 0;
	for (size_t i = 0; strlen(word) >= 3 && i < ARRAY_SIZE(from_perf); i++)
		if (!strncmp(from_perf[i], word, strlen(word)))
			word = from_perf[i];
	for (size_t i = 0; i < ARRAY_SIZE(written_in_c); i++) {
		if (!strcmp(written_in_c[i]->name, word)) {
			*found = written_in_c[i];
			return 1;
		}
	}

	int status = read_report(call, word, NULL, found, err);
	const char *path = status == 0 ? users_file_find(word, &call->arena) : NULL;

	return path ? read_report(call, word, path, found, err) : status;
}

static int compare_orders(const void *left, const void *right)
{
	const struct command *a = *(const struct command *const *)left;
	const struct command *b = *(const struct command *const *)right;

	return a->order != b->order ? (a->order > b->order ? 1 : -1) : strcmp(a->name, b->name);
}

int commands_list_builtin(struct invocation *call, struct error *err)
{
	const struct command *command;

	call->commands.count = 0;
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		const char *name = query_name_of(file->path, BUILTIN_QUERIES, &call->arena);
		int found = name && !strchr(name, '/')
				    ? read_report(call, name, NULL, &command, err)
				    : 0;

		if (found < 0)
			return -1;
		if (found)
			*array_push(&call->commands) = command;
	}
	qsort(call->commands.items, call->commands.count, sizeof(const struct command *),
	      compare_orders);
	for (size_t i = 0; i < ARRAY_SIZE(written_in_c); i++)
		*array_push(&call->commands) = written_in_c[i];
	return 0;
}

static void list_users_file(struct invocation *call, const char *name)
{
	const struct command *command;
	struct error err;

	int found = command_find(call, name, &command, &err);

	if (found < 0)
		message(MESSAGE_WARNING, "%s", err.message);
	else if (found && command->path)
		*array_push(&call->commands) = command;
	else if (found)
		message(MESSAGE_NOTE, "%s is hidden by the built-in %s; rename it to use it",
			users_file_find(name, &call->arena), command->name);
}

int commands_list_all(struct invocation *call, struct error *err)
{
	SCOPED(scoped_free) struct word_list names = users_file_names("", &call->arena);

	if (commands_list_builtin(call, err) < 0)
		return -1;
	for (size_t i = 0; i < names.count; i++)
		list_users_file(call, names.items[i]);
	return 0;
}

int command_unknown(struct invocation *call, const char *word, struct error *err)
{
	struct suggestion suggestion = { .typed = word };

	if (commands_list_all(call, err) < 0)
		return -1;
	for (size_t i = 0; i < call->commands.count; i++)
		suggestion_offer(&suggestion, call->commands.items[i]->name);
	suggestion_explain(&suggestion, "command or file", err);
	return error_as_usage(err);
}

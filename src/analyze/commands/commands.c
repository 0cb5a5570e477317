#include "analyze/commands/commands.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "analyze/io/report.h"
#include "analyze/reports/report_command.h"
#include "base/embedded.h"
#include "base/suggest.h"
#include "cli/messages.h"

#define BUILTIN_FOLDER "queries/"
#define SUFFIX ".sql"

static const struct command *const written_in_c[] = {
	&import_command, &html_command,	   &export_command, &convert_command,
	&sql_command,	 &queries_command, &record_command, &help_command,
};

/*
 * Steps through the folders of $KWORK_QUERIES, and then gives the one among the user's settings.
 * *@at starts at 0. The result is NULL after the last.
 */
static const char *next_folder(struct invocation *call, size_t *at)
{
	const char *list = getenv("KWORK_QUERIES"), *home = getenv("HOME");
	const char *settings = getenv("XDG_CONFIG_HOME");

	if (*at > (list ? strlen(list) : 0))
		return NULL;

	const char *folder = list ? list + *at + strspn(list + *at, ":") : "";
	size_t size = strcspn(folder, ":");

	*at = size ? (size_t)(folder - list) + size : SIZE_MAX;
	if (size)
		return arena_copy(&call->arena, folder, size);
	/* The XDG specification says to ignore a relative path. */
	if (settings && *settings == '/')
		return arena_printf(&call->arena, "%s/kwork/queries", settings);
	return home ? arena_printf(&call->arena, "%s/.config/kwork/queries", home) : NULL;
}

/* Gives the path of the user's first regular file NAME.sql, or NULL. */
static const char *find_users_file(struct invocation *call, const char *name)
{
	const char *folder;
	struct stat status;

	for (size_t at = 0; (folder = next_folder(call, &at));) {
		const char *path = arena_printf(&call->arena, "%s/%s" SUFFIX, folder, name);

		if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode))
			return path;
	}
	return NULL;
}

/* It works as command_find() does, on the user's file at @path, or else on the built-in one. */
static int read_report(struct invocation *call, const char *name, const char *path,
		       const struct command **found, struct error *err)
{
	struct command *command = arena_alloc(&call->arena, sizeof(*command));

	if (!command)
		return error_no_memory(err);
	command->name = name;
	command->path = path;
	command->text = path ? report_read_file(path, &call->arena, err) : query_builtin_text(name);
	if (!command->text)
		return path ? -1 : 0;
	if (path && !(command->summary = arena_printf(&call->arena, "Run %s", path)))
		return error_no_memory(err);
	if (report_command_declare(command, &call->arena, err) < 0)
		return error_prefix(err, "%s", path ? path : name);
	/* A built-in file with no summary serves another command, as perfetto.sql serves convert.
	 */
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
	const char *path = status == 0 ? find_users_file(call, word) : NULL;

	return path ? read_report(call, word, path, found, err) : status;
}

static int add_command(struct invocation *call, const struct command *command, struct error *err)
{
	if (!array_extend_to(&call->commands, call->commands.count + 1))
		return error_no_memory(err);
	call->commands.items[call->commands.count - 1] = command;
	return 0;
}

/* Gives the NAME of NAME.sql, or NULL if @file is not named so. */
static const char *name_of_file(struct invocation *call, const char *file)
{
	size_t size = strlen(file) - MIN(strlen(file), strlen(SUFFIX));

	return strchr(file, '/') || strcmp(file + size, SUFFIX) != 0
		       ? NULL
		       : arena_copy(&call->arena, file, size);
}

static int compare_orders(const void *left, const void *right)
{
	const struct command *a = *(const struct command *const *)left;
	const struct command *b = *(const struct command *const *)right;

	return a->order != b->order ? (a->order > b->order ? 1 : -1) : strcmp(a->name, b->name);
}

int commands_list_builtin(struct invocation *call, struct error *err)
{
	const size_t skipped = strlen(BUILTIN_FOLDER);
	const struct command *command;
	int status = 0;

	call->commands.count = 0;
	for (const struct embedded_file *file = embedded_files; status == 0 && file->path; file++) {
		const char *name = !strncmp(file->path, BUILTIN_FOLDER, skipped)
					   ? name_of_file(call, file->path + skipped)
					   : NULL;

		if (name && (status = read_report(call, name, NULL, &command, err)) > 0)
			status = add_command(call, command, err);
	}
	if (status == 0)
		qsort(call->commands.items, call->commands.count, sizeof(const struct command *),
		      compare_orders);
	for (size_t i = 0; status == 0 && i < ARRAY_SIZE(written_in_c); i++)
		status = add_command(call, written_in_c[i], err);
	return status;
}

static int list_users_file(struct invocation *call, const char *file, struct error *err)
{
	const char *name = name_of_file(call, file),
		   *path = name ? find_users_file(call, name) : NULL;
	const struct command *command;

	for (size_t i = 0; path && i < call->commands.count; i++)
		if (call->commands.items[i]->path && !strcmp(call->commands.items[i]->path, path))
			return 0;

	int found = path ? command_find(call, name, &command, err) : 0;

	if (found < 0)
		message(MESSAGE_WARNING, "%s", err->message);
	else if (found && !command->path)
		message(MESSAGE_NOTE, "%s is hidden by the built-in %s; rename it to use it", path,
			command->name);
	return found > 0 && command->path ? add_command(call, command, err) : 0;
}

int commands_list_all(struct invocation *call, struct error *err)
{
	const char *folder;
	int status = commands_list_builtin(call, err);

	for (size_t at = 0; status == 0 && (folder = next_folder(call, &at));) {
		struct dirent **entries = NULL;
		int count = scandir(folder, &entries, NULL, alphasort);

		for (int i = 0; i < count; i++) {
			status |= list_users_file(call, entries[i]->d_name, err);
			free(entries[i]);
		}
		free(entries);
	}
	return status;
}

int command_unknown(struct invocation *call, const char *word, struct error *err)
{
	struct suggestion suggestion = { .typed = word };

	if (commands_list_all(call, err) < 0)
		return -1;
	for (size_t i = 0; i < call->commands.count; i++)
		suggestion_offer(&suggestion, call->commands.items[i]->name);
	suggestion_explain(&suggestion, "command or file", err);
	return WRONG_USAGE;
}

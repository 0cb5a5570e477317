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

static int add_command(struct invocation *call, const struct command *command, struct error *err)
{
	if (!array_extend_to(&call->commands, call->commands.count + 1))
		return error_no_memory(err);
	call->commands.items[call->commands.count - 1] = command;
	return 0;
}

/* Gives a command that has only the NAME of NAME.sql, or NULL if @file is not named so. */
static struct command *command_of_file(struct invocation *call, const char *file)
{
	size_t size = strlen(file) - MIN(strlen(file), strlen(SUFFIX));

	if (strchr(".-", *file) || strchr(file, '/') || strcmp(file + size, SUFFIX) != 0)
		return NULL;

	struct command *command = arena_alloc(&call->arena, sizeof(*command));

	return command && (command->name = arena_copy(&call->arena, file, size)) ? command : NULL;
}

static int compare_orders(const void *left, const void *right)
{
	const struct command *a = *(const struct command *const *)left;
	const struct command *b = *(const struct command *const *)right;

	return a->order != b->order ? (a->order > b->order ? 1 : -1) : strcmp(a->name, b->name);
}

int commands_add_builtin(struct invocation *call, struct error *err)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		struct command *command =
			strncmp(file->path, BUILTIN_FOLDER, strlen(BUILTIN_FOLDER)) != 0
				? NULL
				: command_of_file(call, file->path + strlen(BUILTIN_FOLDER));

		if (!command)
			continue;
		command->text = file->text;
		if (report_command_declare(command, &call->arena, err) < 0)
			return error_prefix(err, "%s", file->path);
		/* A file with no summary serves another command, as perfetto.sql serves convert. */
		if (command->summary && add_command(call, command, err) < 0)
			return -1;
	}
	qsort(call->commands.items, call->commands.count, sizeof(const struct command *),
	      compare_orders);
	for (size_t i = 0; i < ARRAY_SIZE(written_in_c); i++)
		if (add_command(call, written_in_c[i], err) < 0)
			return -1;
	return 0;
}

static const struct command *find_listed(const struct invocation *call, const char *word)
{
	static const char *const from_perf[] = { "report", "latency", "timehist", "record" };

	for (size_t i = 0; strlen(word) >= 3 && i < ARRAY_SIZE(from_perf); i++)
		if (!strncmp(from_perf[i], word, strlen(word)))
			word = from_perf[i];
	for (size_t i = 0; i < call->commands.count; i++)
		if (!strcmp(call->commands.items[i]->name, word))
			return call->commands.items[i];
	return NULL;
}

/*
 * Steps through the folders of $KWORK_QUERIES, and then gives the one among the user's settings.
 * *@at starts at 0. The result is NULL after the last.
 */
static const char *next_folder(struct invocation *call, size_t *at)
{
	const char *list = getenv("KWORK_QUERIES") ? getenv("KWORK_QUERIES") : "";
	const char *settings = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");

	if (*at > strlen(list))
		return NULL;

	const char *folder = list + *at + strspn(list + *at, ":");
	size_t size = strcspn(folder, ":");

	*at = (size_t)(folder - list) + MAX(size, 1U);
	if (size)
		return arena_copy(&call->arena, folder, size);
	/* The XDG specification says to ignore a relative path. */
	if (settings && *settings == '/')
		return arena_printf(&call->arena, "%s/kwork/queries", settings);
	return home ? arena_printf(&call->arena, "%s/.config/kwork/queries", home) : NULL;
}

/* Gives NULL unless @file in @folder is a regular NAME.sql. The file is not read yet. */
static struct command *users_command(struct invocation *call, const char *folder, const char *file)
{
	struct command *command = file ? command_of_file(call, file) : NULL;
	struct stat status;

	if (!command || !(command->path = arena_printf(&call->arena, "%s/%s", folder, file)))
		return NULL;
	return stat(command->path, &status) == 0 && S_ISREG(status.st_mode) ? command : NULL;
}

static int read_users_command(struct invocation *call, struct command *command, struct error *err)
{
	if (!(command->text = report_read_file(command->path, &call->arena, err)))
		return -1;
	if (report_command_declare(command, &call->arena, err) < 0)
		return error_prefix(err, "%s", command->path);
	if (!command->summary)
		command->summary = arena_printf(&call->arena, "Run %s", command->path);
	return command->summary ? 0 : error_no_memory(err);
}

/* Only the file of that name is read, so that no other can break or slow the command. */
int command_find(struct invocation *call, const char *word, const struct command **found,
		 struct error *err)
{
	const char *folder;

	if ((*found = find_listed(call, word)))
		return 1;
	for (size_t at = 0; (folder = next_folder(call, &at));) {
		struct command *command =
			users_command(call, folder, arena_printf(&call->arena, "%s" SUFFIX, word));

		if ((*found = command))
			return read_users_command(call, command, err) < 0 ? -1 : 1;
	}
	return 0;
}

static int list_users_command(struct invocation *call, struct command *command, struct error *err)
{
	const struct command *earlier = find_listed(call, command->name);

	if (earlier && !earlier->path)
		message(MESSAGE_NOTE, "%s is hidden by the built-in %s; rename it to use it",
			command->path, earlier->name);
	if (earlier)
		return 0;
	if (read_users_command(call, command, err) < 0 &&
	    !(command->summary = arena_printf(&call->arena, "Broken: %s", err->message)))
		return error_no_memory(err);
	return add_command(call, command, err);
}

int commands_add_users(struct invocation *call, struct error *err)
{
	const char *folder;
	int status = 0;

	for (size_t at = 0; status == 0 && (folder = next_folder(call, &at));) {
		struct dirent **entries = NULL;
		int count = scandir(folder, &entries, NULL, alphasort);

		for (int i = 0; i < count; i++) {
			struct command *command = users_command(call, folder, entries[i]->d_name);

			if (status == 0 && command)
				status = list_users_command(call, command, err);
			free(entries[i]);
		}
		free(entries);
	}
	return status;
}

int command_unknown(struct invocation *call, const char *word, struct error *err)
{
	struct suggestion suggestion = { .typed = word };

	if (commands_add_users(call, err) < 0)
		return -1;
	for (size_t i = 0; i < call->commands.count; i++)
		suggestion_offer(&suggestion, call->commands.items[i]->name);
	suggestion_explain(&suggestion, "command or file", err);
	return WRONG_USAGE;
}

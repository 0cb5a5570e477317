#include "analyze/io/next_command.h"

#include <sys/stat.h>

#include "base/shell.h"

/* Tells whether @path leads to the input again in another shell, as that of a pipe does not. */
static bool is_lasting(const char *path)
{
	struct stat status;

	return path && stat(path, &status) == 0 &&
	       (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) &&
	       strcmp(path, "/dev/stdin") != 0 && strncmp(path, "/dev/fd/", 8) != 0;
}

static void put_input(struct buffer *out, const struct session *session)
{
	/* Without these, another command would see other events or other names. */
	static const char *const options[] = { "kallsyms", "vmlinux", "symfs", "formats-from",
					       "arch" };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		const char *value = parameter_text(session->call, options[i]);

		if (value) {
			buffer_printf(out, " --%s ", options[i]);
			shell_put_word(out, value);
		}
	}
	buffer_put_text(out, " ");
	shell_put_path(out, is_lasting(session->input.path) ? session->input.path : "-");
}

static void give_command_line(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	SCOPED(buffer_free) struct buffer line = { 0 };
	const unsigned char *words = sqlite3_value_text(arguments[0]);

	(void)count;
	if (!words)
		return;
	buffer_printf(&line, "kwork-analyze %s", words);
	put_input(&line, sqlite3_user_data(context));
	sqlite3_result_text(context, buffer_text(&line), -1, SQLITE_TRANSIENT);
}

static void give_shell_word(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	SCOPED(buffer_free) struct buffer word = { 0 };
	const unsigned char *text = sqlite3_value_text(arguments[0]);

	(void)count;
	if (!text)
		return;
	shell_put_word(&word, (const char *)text);
	sqlite3_result_text(context, buffer_text(&word), -1, SQLITE_TRANSIENT);
}

void next_command_register(struct session *session, sqlite3 *db)
{
	if (sqlite3_create_function(db, "command_line", 1, SQLITE_UTF8, session, give_command_line,
				    NULL, NULL) ||
	    sqlite3_create_function(db, "shell_word", 1, SQLITE_UTF8, NULL, give_shell_word, NULL,
				    NULL))
		memory_exhausted();
}

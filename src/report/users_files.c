#include "report/users_files.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/files/file.h"
#include "report/query.h"

#define LONGEST_QUERY_FILE (16U << 20)

/* Gives the folders of $KWORK_QUERIES, and then the one among the user's settings. */
static struct word_list users_folders(struct arena *arena)
{
	const char *home = getenv("HOME"), *settings = getenv("XDG_CONFIG_HOME");
	char *rest = arena_strdup(arena, getenv("KWORK_QUERIES") ?: "");
	struct word_list folders = { 0 };

	for (const char *folder; (folder = strtok_r(rest, ":", &rest));)
		*array_push(&folders) = folder;
	/* The XDG specification says to ignore a relative path. */
	if (settings && *settings == '/')
		*array_push(&folders) = arena_printf(arena, "%s/kwork/queries", settings);
	else if (home)
		*array_push(&folders) = arena_printf(arena, "%s/.config/kwork/queries", home);
	return folders;
}

const char *users_file_find(const char *name, struct arena *arena)
{
	SCOPED(scoped_free) struct word_list folders = users_folders(arena);
	struct stat status;

	for (size_t i = 0; i < folders.count; i++) {
		const char *path = arena_printf(arena, "%s/%s.sql", folders.items[i], name);

		if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
			return path;
	}
	return NULL;
}

static bool has_word(const struct word_list *list, const char *word)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i], word))
			return true;
	return false;
}

struct word_list users_file_names(const char *prefix, struct arena *arena)
{
	SCOPED(scoped_free) struct word_list folders = users_folders(arena);
	struct word_list names = { 0 };

	for (size_t at = 0; at < folders.count; at++) {
		SCOPED(scoped_free) struct dirent **entries = NULL;
		int count = scandir(arena_printf(arena, "%s/%s", folders.items[at], prefix),
				    &entries, NULL, alphasort);

		for (int i = 0; i < count; i++) {
			const char *file = entries[i]->d_name;
			const char *name =
				query_name_of(arena_printf(arena, "%s%s", prefix, file), "", arena);

			if (name && *file != '.' && !has_word(&names, name) &&
			    users_file_find(name, arena))
				*array_push(&names) = name;
			free(entries[i]);
		}
	}
	return names;
}

char *users_file_read(const char *path, struct arena *arena, struct error *err)
{
	SCOPED(buffer_free) struct buffer contents = { 0 };

	if (read_path(path, LONGEST_QUERY_FILE, &contents, err) < 0)
		return NULL;

	char *text = arena_strdup(arena, buffer_text(&contents));

	if (strlen(text) < contents.size) {
		error_format(err, "%s has NUL bytes, as UTF-16 does; SQL must be UTF-8 text", path);
		return NULL;
	}
	/* SQLite ends a comment only at a line feed, so lines that end in CR alone get one. */
	for (char *at = strchr(text, '\n') ? NULL : text; at && (at = strchr(at, '\r'));)
		*at = '\n';
	return text;
}

#include "analyze/fleet/trace_list.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers/intern.h"
#include "base/files/inputs.h"
#include "cli/messages.h"
#include "formats/input.h"

/* Of several paths to one file, the one that comes first here is kept. */
enum path_origin {
	PATH_NAMED,
	PATH_FOUND,
	PATH_FOUND_LINK,
	PATH_ORIGINS
};

struct listed_path {
	const char *path;
	enum path_origin origin;
	bool is_repeat;
};

struct trace_listing {
	ARRAY(struct listed_path) found;
	struct arena *arena;
	struct stat output; /* It is left out of the list, unless its st_nlink is 0. */
};

static int is_shown(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static void add_path(struct trace_listing *listing, const char *path, enum path_origin origin)
{
	*array_push(&listing->found) = (struct listed_path){ path, origin, false };
}

/* Both export and the Spark job leave these files beside their tables. */
static bool holds_export(struct trace_listing *listing, const char *folder)
{
	return access(arena_printf(listing->arena, "%s/duckdb.sql", folder), F_OK) == 0 &&
	       access(arena_printf(listing->arena, "%s/spark.sql", folder), F_OK) == 0;
}

static void add_folder(struct trace_listing *listing, const char *folder);

/* What cannot be looked at is listed, so that its turn gives the reason. */
static void add_entry(struct trace_listing *listing, const char *path)
{
	struct stat link, target;
	bool is_known = lstat(path, &link) == 0 && stat(path, &target) == 0;

	if (is_known && listing->output.st_nlink && target.st_dev == listing->output.st_dev &&
	    target.st_ino == listing->output.st_ino)
		return;
	if (!is_known || S_ISREG(target.st_mode) ||
	    (S_ISDIR(target.st_mode) && !input_is_plain_folder(path))) {
		inputs_add_path(path);
		add_path(listing, path,
			 is_known && S_ISLNK(link.st_mode) ? PATH_FOUND_LINK : PATH_FOUND);
	} else if (S_ISDIR(link.st_mode) && holds_export(listing, path)) {
		message(MESSAGE_NOTE, "%s is left out, since it holds exported tables", path);
	} else if (S_ISDIR(link.st_mode)) {
		add_folder(listing, path);
	} else {
		/* A pipe might never end, and a link to a folder might lead in a circle. */
		message(MESSAGE_NOTE, "%s is left out; name it if it is meant", path);
	}
}

static void add_folder(struct trace_listing *listing, const char *folder)
{
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
	SCOPED(scoped_free) struct dirent **entries = NULL;
	int count = scandir(folder, &entries, is_shown, versionsort);

	if (count < 0)
		add_path(listing, folder, PATH_FOUND);
	for (int i = 0; i < count; i++) {
		add_entry(listing, arena_printf(listing->arena, "%s%s%s", folder, slash,
						entries[i]->d_name));
		free(entries[i]);
	}
}

/* A link such as `latest`, or folders that overlap, would count one recording twice. */
static void mark_repeats(struct trace_listing *listing)
{
	SCOPED(intern_free) struct intern_set seen = { 0 };

	for (enum path_origin origin = PATH_NAMED; origin < PATH_ORIGINS; origin++) {
		for (size_t i = 0; i < listing->found.count; i++) {
			struct listed_path *each = &listing->found.items[i];
			SCOPED(scoped_free)
			char *real = each->origin == origin ? realpath(each->path, NULL) : NULL;

			if (!real)
				continue;

			struct interned *file = intern(&seen, real, strlen(real));
			const struct listed_path *first = file->data;

			each->is_repeat = first && origin != PATH_NAMED;
			if (!first)
				file->data = each;
			else if (each->is_repeat && strcmp(each->path, first->path) != 0)
				message(MESSAGE_NOTE, "%s is left out, since it is %s", each->path,
					first->path);
		}
	}
}

static void listing_free(struct trace_listing *listing)
{
	free(listing->found.items);
}

int trace_list_read(struct word_list *paths, struct invocation *call, size_t first,
		    struct error *err)
{
	const char *option = parameter_text(call, "input"),
		   *output = parameter_text(call, "output");
	size_t count = call->operands.count > first ? call->operands.count - first : 0;
	const char *const *named = count ? call->operands.items + first : &option;
	SCOPED(listing_free) struct trace_listing listing = { .arena = &call->arena };

	if (option && count)
		return error_usage(err, "two inputs: '%s' and '%s'", option, *named);
	if (count < 2 && !(*named && input_is_plain_folder(*named)))
		return 0;
	/* Any other output may be a trace that a slip would overwrite, so it counts as an input. */
	if (!output || stat(output, &listing.output) < 0 ||
	    (!S_ISDIR(listing.output.st_mode) && fnmatch("*.csv", output, 0) != 0 &&
	     fnmatch("*.json", output, 0) != 0))
		listing.output.st_nlink = 0;
	for (size_t i = 0; i < MAX(count, 1); i++) {
		size_t before = listing.found.count;

		if (input_is_plain_folder(named[i]))
			add_folder(&listing, named[i]);
		else
			add_path(&listing, named[i], PATH_NAMED);
		if (listing.found.count == before)
			return error_set(err,
					 "%s: the folder has no files, so it is not one from perf "
					 "record either",
					 named[i]);
	}
	mark_repeats(&listing);
	for (size_t i = 0; i < listing.found.count; i++)
		if (!listing.found.items[i].is_repeat)
			*array_push(paths) = listing.found.items[i].path;
	if (paths->count > 1 &&
	    (parameter_find(call, "kallsyms") || parameter_find(call, "vmlinux")))
		message(MESSAGE_NOTE,
			"the symbols that you gave apply to every trace, and are right "
			"only for those of the same kernel and boot");
	return 1;
}

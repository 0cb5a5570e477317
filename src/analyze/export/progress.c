#include "analyze/export/progress.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyze/time/time_options.h"
#include "base/limits.h"

/* Gives whether @path is a regular file. */
static bool describe_file(const char *path, struct buffer *text)
{
	struct stat status;

	if (!path || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return false;
	/* Unlike the time of modification, that of the last change cannot be set back. */
	buffer_printf(text, "file %ju %jd %jd.%09ld\n", (uintmax_t)status.st_ino,
		      (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
		      status.st_ctim.tv_nsec);
	return true;
}

static void describe_options(const struct invocation *call, struct buffer *text)
{
	for (size_t i = 0; i < call->parameters.options.count; i++) {
		const struct parameter *option = &call->parameters.options.items[i];

		if (sql_mentions("input output force verbose", option->name))
			continue;
		if (option->value.type == CELL_TEXT)
			buffer_printf(text, "%s %.*s\n", option->name, (int)option->value.size,
				      option->value.bytes);
		else if (option->value.type == CELL_INTEGER)
			buffer_printf(text, "%s %" PRId64 "\n", option->name,
				      option->value.integer);
	}
	invocation_describe_times(call, text);
	for (int cpu = 0; call->selection.cpus && cpu < LIMIT_CPUS; cpu++)
		if (selection_has_cpu(&call->selection, cpu))
			buffer_printf(text, "cpu %d\n", cpu);
	describe_file(parameter_text(call, "kallsyms"), text);
	describe_file(parameter_text(call, "vmlinux"), text);
	describe_file(parameter_text(call, "formats_from"), text);
}

const char *export_stamp(struct invocation *call, const char *path)
{
	SCOPED(buffer_free) struct buffer text = { 0 };

	if (!path || !strcmp(path, "-"))
		return NULL;
	buffer_printf(&text, "%s\n", basename(path));
	if (!describe_file(path, &text) &&
	    !describe_file(arena_printf(&call->arena, "%s/data", path), &text))
		return NULL;
	/* A database's latest changes may be in its log alone. */
	describe_file(arena_printf(&call->arena, "%s-wal", path), &text);
	describe_file("/proc/self/exe", &text);
	describe_options(call, &text);
	return arena_strdup(&call->arena, buffer_text(&text));
}

static const char *record_path(const struct export_folder *folder, const char *name)
{
	return folder_entry(folder, RECORDS_FOLDER "/done=%s", name);
}

static const char *describe_partition(const struct export_folder *folder, const char *name,
				      const char *stamp, struct buffer *text)
{
	SCOPED(scoped_free) struct word_list tables = { 0 };
	struct stat status;

	buffer_put_text(text, stamp);
	folder_list(folder, folder->path, &tables);
	for (size_t i = 0; i < tables.count; i++) {
		const char *path = folder_find_file(
			folder, folder_entry(folder, "%s/trace=%s/data", tables.items[i], name));

		if (path && stat(path, &status) == 0)
			buffer_printf(text, "table %s %jd\n", tables.items[i],
				      (intmax_t)status.st_size);
	}
	return buffer_text(text);
}

bool partition_is_finished(const struct export_folder *folder, const char *name, const char *stamp)
{
	SCOPED(buffer_free) struct buffer then = { 0 };
	SCOPED(buffer_free) struct buffer now = { 0 };
	struct error ignored;

	return stamp && read_own_file(record_path(folder, name), &then, &ignored) == 0 &&
	       then.size &&
	       !strcmp(buffer_text(&then), describe_partition(folder, name, stamp, &now));
}

int partition_note_finished(const struct export_folder *folder, const char *name, const char *stamp,
			    struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };

	return stamp ? write_own_file(record_path(folder, name),
				      describe_partition(folder, name, stamp, &text), err)
		     : 0;
}

static int clear_table(const struct export_folder *folder, const char *table, const char *name,
		       struct error *err)
{
	const char *inner = folder_entry(folder, "%s/trace=%s", table, name);
	SCOPED(scoped_free) struct word_list files = { 0 };

	if (folder_remove_files(folder, arena_printf(folder->arena, "%s/data", inner), -1, err) < 0)
		return -1;
	folder_list(folder, inner, &files);
	for (size_t i = 0; i < files.count; i++)
		if (!fnmatch("data.csv*.part", files.items[i], 0) &&
		    remove_file(arena_printf(folder->arena, "%s/%s", inner, files.items[i]), err) <
			    0)
			return -1;
	/* It stays if the user has put something else there. */
	rmdir(inner);
	return 0;
}

int partition_clear(const struct export_folder *folder, const char *name, struct error *err)
{
	SCOPED(scoped_free) struct word_list tables = { 0 };

	if (remove_file(record_path(folder, name), err) < 0 ||
	    clear_table(folder, "meta", name, err) < 0)
		return -1;
	folder_list(folder, folder->path, &tables);
	for (size_t i = 0; i < tables.count; i++)
		if (clear_table(folder, tables.items[i], name, err) < 0)
			return -1;
	return 0;
}

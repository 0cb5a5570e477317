#include "formats/borrow.h"

#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define LARGEST_FORMAT ((size_t)1 << 20)
/* The kernel pads a structure to its alignment, and perf pads that to whole words. */
#define MOST_PADDING 15

static int borrow_file(struct type_table *type_table, char *path, struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };

	if (read_path(path, LARGEST_FORMAT, &text, err) < 0)
		return -1;

	const char *system = basename(dirname(dirname(path)));

	return type_table_add_format(type_table, system, buffer_text(&text), text.size, err);
}

/* The folder is the root of a tracefs or of a copy of one, or the `events` in it. */
static int borrow_from_folder(struct type_table *type_table, const char *folder, struct error *err)
{
	SCOPED(buffer_free) struct buffer pattern = { 0 };
	SCOPED(globfree) glob_t found = { 0 };

	for (const char *at = folder; *at; at++)
		buffer_printf(&pattern, "%s%c", strchr("\\*?[{", *at) ? "\\" : "", *at);
	buffer_put_text(&pattern, "/{events/,}*/*/format");
	if (glob(buffer_text(&pattern), GLOB_BRACE, NULL, &found) != 0)
		return error_set(err, "%s: cannot read any events/*/*/format in it", folder);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (borrow_file(type_table, found.gl_pathv[i], err) < 0)
			return -1;
	return 0;
}

static int copy_formats(struct type_table *type_table, const struct trace *lender,
			struct error *err)
{
	bool any = false;

	for (size_t i = 0; i < lender->type_table.types.count; i++) {
		const struct event_type *type = lender->type_table.types.items[i];

		if (!type->format_text || lender->type_table.is_from_text)
			continue;
		any = true;
		if (type_table_add_format(type_table, type->system, type->format_text,
					  strlen(type->format_text), err) < 0)
			return -1;
	}
	if (!type_table->long_size)
		type_table->long_size = lender->type_table.long_size;
	return any ? 0 : error_set(err, "%s: holds no event formats", lender->input->name);
}

static int borrow_from_trace(struct type_table *type_table, const char *path, struct error *err)
{
	SCOPED(input_close) struct input input = { .file.fd = -1 };

	if (input_open(&input, path, err) < 0)
		return -1;

	struct trace *lender = trace_open(&input, &(struct trace_options){ 0 }, err);
	int status = lender ? copy_formats(type_table, lender, err) : -1;

	trace_close(lender);
	return status;
}

static bool is_folder_of_formats(const char *path)
{
	char perf_data[PATH_MAX];
	struct stat status;

	snprintf(perf_data, sizeof(perf_data), "%s/data", path);
	return stat(path, &status) == 0 && S_ISDIR(status.st_mode) && stat(perf_data, &status) < 0;
}

int trace_borrow_formats(struct trace *trace, struct error *err)
{
	struct type_table *type_table = &trace->type_table;
	const char *path = trace->options.formats_from;
	size_t own_count = type_table->types.count;

	if (!path)
		return 0;
	if ((is_folder_of_formats(path) ? borrow_from_folder(type_table, path, err)
					: borrow_from_trace(type_table, path, err)) < 0)
		return error_prefix(err, "--formats-from");
	for (size_t i = own_count; i < type_table->types.count; i++)
		type_table->types.items[i]->is_unchecked = true;
	return 0;
}

int trace_check_borrowed_format(struct trace *trace, const struct event *event, struct error *err)
{
	struct event_type *type = trace->type_table.types.items[event->type->index];
	uint32_t size = 0;
	/* The formats of ftrace's own events understate their arrays. */
	bool is_fixed = !type->system || strcmp(type->system, "ftrace") != 0;

	type->is_unchecked = false;
	if (!event->payload || !is_fixed)
		return 0;
	for (uint32_t i = 0; i < type->field_count; i++) {
		size = MAX(size, type->fields[i].offset + type->fields[i].size);
		is_fixed &= type->fields[i].place == FIELD_FIXED;
	}
	if (event->payload_size >= size &&
	    (!is_fixed || event->payload_size <= size + MOST_PADDING))
		return 0;
	return error_set(
		err,
		"the formats in %s are from another kernel or boot: there tracepoint %u is "
		"%s, of %u bytes, but here it has %u",
		trace->options.formats_from, type->id, type->full_name, size, event->payload_size);
}

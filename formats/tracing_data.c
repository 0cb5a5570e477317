#include "formats/tracing_data.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/reader.h"
#include "formats/tracedat/layout.h"

int tracing_data_read_start(struct trace *trace, struct cursor *cur, const char **version,
			    struct error *err)
{
	uint64_t offset = cursor_offset(cur);
	const uint8_t *magic = cursor_bytes(cur, TRACEDAT_MAGIC_SIZE);

	*version = cursor_string(cur);

	bool big_endian = cursor_u8(cur);
	uint8_t long_size = cursor_u8(cur);

	cur->swap = big_endian != HOST_BIG_ENDIAN;
	trace->info.page_size = cursor_u32(cur);
	if (cursor_check(cur, "tracing header", err) < 0)
		return -1;
	if (!magic || memcmp(magic, TRACEDAT_MAGIC, TRACEDAT_MAGIC_SIZE) != 0)
		return error_set(err, "offset %" PRIu64 ": no tracing header", offset);
	if (long_size != 4 && long_size != 8)
		return error_set(err, "offset %" PRIu64 ": a long of %u bytes",
				 cursor_offset(cur) - 5, long_size);
	trace->info.big_endian = big_endian;
	trace->info.long_size = trace->type_table.long_size = long_size;
	trace->type_table.swap = cur->swap;
	return 0;
}

/* Gives a lasting, NUL-terminated copy of all that is left of @text. */
static char *copy_text(struct trace *trace, struct cursor *text)
{
	size_t size = cursor_left(text);

	return arena_copy(&trace->arena, cursor_bytes(text, size), size);
}

int tracing_data_read_headers(struct trace *trace, struct cursor *cur, struct error *err)
{
	uint64_t offset = cursor_offset(cur);
	bool labelled = !strcmp(cursor_string(cur), "header_page");
	struct cursor page = cursor_slice(cur, cursor_u64(cur));

	labelled &= !strcmp(cursor_string(cur), "header_event");
	cursor_bytes(cur, cursor_u64(cur));
	if (cursor_check(cur, "page header format", err) < 0)
		return -1;
	if (!labelled)
		return error_set(err, "offset %" PRIu64 ": no page header format", offset);

	const char *commit = strstr(copy_text(trace, &page), " commit;");
	const char *size = commit ? strstr(commit, "size:") : NULL;

	/* The file's own long size is user space's, which can be the smaller. */
	if (size && (size[5] == '4' || size[5] == '8'))
		trace->info.long_size = trace->type_table.long_size = (uint32_t)(size[5] - '0');
	return 0;
}

static int read_system(struct trace *trace, struct cursor *cur, const char *system,
		       struct error *err)
{
	for (uint32_t count = cursor_u32(cur); count && !cur->failed; count--) {
		struct cursor text = cursor_slice(cur, cursor_u64(cur));

		if (!text.failed &&
		    type_table_add_format(&trace->type_table, system, (const char *)text.data,
					  text.size, err) < 0)
			return -1;
	}
	return cursor_check(cur, "event formats", err);
}

int tracing_data_read_ftrace_formats(struct trace *trace, struct cursor *cur, struct error *err)
{
	return read_system(trace, cur, "ftrace", err);
}

int tracing_data_read_event_formats(struct trace *trace, struct cursor *cur, struct error *err)
{
	for (uint32_t count = cursor_u32(cur); count && !cur->failed; count--)
		if (read_system(trace, cur, cursor_string(cur), err) < 0)
			return -1;
	return cursor_check(cur, "event formats", err);
}

/* The kernel writes \n, \t and \" for those characters, and doubles no backslash. */
static void unescape(char *text)
{
	char *out = text;

	for (; *text; text++) {
		if (text[0] == '\\' && text[1] && strchr("nt\"", text[1])) {
			text++;
			*out++ = (char)(*text == 'n' ? '\n' : *text == 't' ? '\t' : '"');
		} else {
			*out++ = *text;
		}
	}
	*out = '\0';
}

int tracing_data_read_printk(struct trace *trace, struct cursor *cur, struct error *err)
{
	struct cursor block = cursor_slice(cur, cursor_u32(cur));
	char *text = copy_text(trace, &block), *line;

	while ((line = strsep(&text, "\n"))) {
		uint64_t address = strtoull(line, NULL, 16);
		char *open = strchr(line, '"'), *close = strrchr(line, '"');

		if (!address || open == close)
			continue;
		*close = '\0';
		unescape(open + 1);
		map_put(&trace->kernel_strings, address, open + 1);
	}
	return cursor_check(&block, "printk formats", err);
}

/* Each line is a tid, a space, and either a name or a tgid. */
static int read_task_list(struct trace *trace, struct cursor *block, bool names, struct error *err)
{
	char *text = copy_text(trace, block), *line, *value;

	while ((line = strsep(&text, "\n"))) {
		long tid = strtol(line, &value, 10);

		if (tid <= 0 || tid >= INT32_MAX || *value++ != ' ')
			continue;

		struct saved_task *task = trace_save_task(trace, (int32_t)tid);

		if (!names)
			task->pid = (int32_t)MAX(strtol(value, NULL, 10), -1);
		else if (strcmp(value, "<...>") != 0)
			task->comm = value;
	}
	return cursor_check(block, "saved tasks", err);
}

int tracing_data_read_comms(struct trace *trace, struct cursor *cur, struct error *err)
{
	struct cursor block = cursor_slice(cur, cursor_u64(cur));

	return read_task_list(trace, &block, true, err);
}

int tracing_data_read_tgids(struct trace *trace, struct cursor *text, struct error *err)
{
	return read_task_list(trace, text, false, err);
}

int tracing_data_read_blocks(struct trace *trace, struct cursor *cur, struct cursor *kallsyms,
			     struct error *err)
{
	if (tracing_data_read_headers(trace, cur, err) < 0 ||
	    tracing_data_read_ftrace_formats(trace, cur, err) < 0 ||
	    tracing_data_read_event_formats(trace, cur, err) < 0)
		return -1;
	*kallsyms = cursor_slice(cur, cursor_u32(cur));
	if (cursor_check(cur, "kernel symbols", err) < 0)
		return -1;
	return tracing_data_read_printk(trace, cur, err);
}

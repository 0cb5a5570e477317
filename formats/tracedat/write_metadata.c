#include "formats/tracedat/write_metadata.h"

#include <stdlib.h>

#define STACK_DECLARED_DEPTH 8

const char tracing_common_fields[] =
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
	"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
	"\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n";

static const char usual_header_event[] = "# compressed entry header\n"
					 "\ttype_len    :    5 bits\n"
					 "\ttime_delta  :   27 bits\n"
					 "\tarray       :   32 bits\n\n"
					 "\tpadding     : type == 29\n"
					 "\ttime_extend : type == 30\n"
					 "\ttime_stamp : type == 31\n"
					 "\tdata max type_len  == 28\n";

void tracing_add_format(struct tracing_metadata *meta, const char *system, const void *text,
			size_t size)
{
	struct format_text *format = array_push(&meta->formats);

	format->system = allocated(strdup(system));
	buffer_put(&format->text, text, size);
}

void tracing_metadata_free(struct tracing_metadata *meta)
{
	for (size_t i = 0; i < meta->formats.count; i++) {
		free(meta->formats.items[i].system);
		buffer_free(&meta->formats.items[i].text);
	}
	free(meta->formats.items);
	buffer_free(&meta->header_page);
	buffer_free(&meta->header_event);
	buffer_free(&meta->kallsyms);
	buffer_free(&meta->printk_formats);
	buffer_free(&meta->cmdlines);
	*meta = (struct tracing_metadata){ .abi = meta->abi };
}

static void put_sized(struct buffer *out, size_t width, const struct buffer *text)
{
	buffer_put_unsigned(out, width, text->size);
	buffer_put(out, text->data, text->size);
}

void tracing_put_start(struct buffer *out, const struct trace_abi *abi, const char *version)
{
	buffer_put(out, TRACEDAT_MAGIC, TRACEDAT_MAGIC_SIZE);
	buffer_put_string(out, version);
	buffer_put_unsigned(out, 1, abi->big_endian);
	buffer_put_unsigned(out, 1, abi->long_size);
	buffer_put_unsigned(out, 4, abi->page_size);
}

static void put_headers(struct buffer *out, const struct tracing_metadata *meta)
{
	unsigned data_offset = 8 + meta->abi.long_size;
	SCOPED(buffer_free) struct buffer page = { 0 }, event = { 0 };

	buffer_printf(&page,
		      "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		      "\tfield: local_t commit;\toffset:8;\tsize:%u;\tsigned:1;\n"
		      "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
		      "\tfield: char data;\toffset:%u;\tsize:%u;\tsigned:1;\n",
		      meta->abi.long_size, data_offset, meta->abi.page_size - data_offset);
	buffer_put_text(&event, usual_header_event);
	buffer_put_string(out, "header_page");
	put_sized(out, 8, meta->header_page.size ? &meta->header_page : &page);
	buffer_put_string(out, "header_event");
	put_sized(out, 8, meta->header_event.size ? &meta->header_event : &event);
}

static void put_formats_of(struct buffer *out, const struct tracing_metadata *meta,
			   const char *system)
{
	uint32_t count = 0;

	for (size_t i = 0; i < meta->formats.count; i++)
		count += !strcmp(meta->formats.items[i].system, system);
	buffer_put_unsigned(out, 4, count);
	for (size_t i = 0; i < meta->formats.count; i++)
		if (!strcmp(meta->formats.items[i].system, system))
			put_sized(out, 8, &meta->formats.items[i].text);
}

/* ftrace's own events have a section to themselves. */
static bool starts_a_system(const struct tracing_metadata *meta, size_t index)
{
	const char *system = meta->formats.items[index].system;

	while (index--)
		if (!strcmp(meta->formats.items[index].system, system))
			return false;
	return strcmp(system, "ftrace") != 0;
}

static void put_systems(struct buffer *out, const struct tracing_metadata *meta)
{
	uint32_t count = 0;

	for (size_t i = 0; i < meta->formats.count; i++)
		count += starts_a_system(meta, i);
	buffer_put_unsigned(out, 4, count);
	for (size_t i = 0; i < meta->formats.count; i++) {
		if (starts_a_system(meta, i)) {
			buffer_put_string(out, meta->formats.items[i].system);
			put_formats_of(out, meta, meta->formats.items[i].system);
		}
	}
}

void tracing_put_section(struct buffer *out, const struct tracing_metadata *meta,
			 enum tracedat_option section)
{
	if (section == TRACEDAT_OPTION_HEADER_INFO)
		put_headers(out, meta);
	else if (section == TRACEDAT_OPTION_FTRACE_EVENTS)
		put_formats_of(out, meta, "ftrace");
	else if (section == TRACEDAT_OPTION_EVENT_FORMATS)
		put_systems(out, meta);
	else if (section == TRACEDAT_OPTION_KALLSYMS)
		put_sized(out, 4, &meta->kallsyms);
	else if (section == TRACEDAT_OPTION_PRINTK)
		put_sized(out, 4, &meta->printk_formats);
	else
		put_sized(out, 8, &meta->cmdlines);
}

void tracing_put_perf_data(struct buffer *out, const struct tracing_metadata *meta)
{
	tracing_put_start(out, &meta->abi, "0.6");
	for (int section = TRACING_FIRST_SECTION; section <= TRACING_LAST_SECTION; section++) {
		if (section == TRACEDAT_OPTION_KALLSYMS)
			buffer_put_unsigned(out, 4, 0);
		else
			tracing_put_section(out, meta, section);
	}
}

/* The two kinds of stack event differ only in their name and in one number before the frames. */
void tracing_put_stack_format(struct buffer *out, const struct trace_abi *abi, uint16_t id,
			      bool of_user)
{
	buffer_printf(out,
		      "name: %s\nID: %u\nformat:\n%s"
		      "\tfield:int %s;\toffset:8;\tsize:4;\tsigned:1;\n"
		      "\tfield:unsigned long caller[%d];\toffset:%u;\tsize:%u;\tsigned:0;\n\n"
		      "print fmt: \"",
		      of_user ? "user_stack" : "kernel_stack", id, tracing_common_fields,
		      of_user ? "tgid" : "size", STACK_DECLARED_DEPTH, 8U + abi->long_size,
		      STACK_DECLARED_DEPTH * (unsigned)abi->long_size);
	for (int i = 0; i < STACK_DECLARED_DEPTH; i++)
		buffer_put_text(out, "\\t=> %ps\\n");
	buffer_put_text(out, "\"");
	for (int i = 0; i < STACK_DECLARED_DEPTH; i++)
		buffer_printf(out, ", (void *)REC->caller[%d]", i);
	buffer_put_text(out, "\n");
}

void tracing_put_stack(struct buffer *out, const struct trace_abi *abi, uint16_t id, bool of_user,
		       const struct event *sample, uint8_t flags)
{
	const struct event_stack *stack = &sample->stack;
	uint32_t first = of_user ? stack->kernel_depth : 0;
	uint32_t depth = (of_user ? stack->depth : stack->kernel_depth) - first;

	buffer_put_unsigned(out, 2, id);
	buffer_put_unsigned(out, 1, flags);
	buffer_put_unsigned(out, 1, 0);
	buffer_put_unsigned(out, 4, (uint32_t)sample->tid);
	buffer_put_unsigned(out, 4, of_user ? (uint32_t)sample->pid : depth);
	buffer_put_repeated(out, 0, abi->long_size - 4);
	for (uint32_t i = 0; i < depth; i++)
		buffer_put_unsigned(out, abi->long_size, stack->addresses[first + i]);
	/* A user stack has no count, so readers print all the declared frames. */
	for (; of_user && depth < STACK_DECLARED_DEPTH; depth++)
		buffer_put_unsigned(out, abi->long_size, 0);
}

/* Reads the options, which hold instances, clocks, loss statistics and facts about the machine. */
#include <inttypes.h>
#include <stdlib.h>

#include "formats/private.h"
#include "formats/statement.h"
#include "formats/tracedat/read.h"
#include "formats/tracing_data.h"

#define CPU_ENTRY_SIZE 20

/* Gives a lasting copy of the rest of @cur as text. */
static char *rest_as_text(struct tracedat_file *dat, struct cursor *cur)
{
	size_t size = cursor_left(cur);

	return arena_copy(&dat->trace->arena, cursor_bytes(cur, size), size);
}

const char *tracedat_active_clock(struct tracedat_file *dat, struct cursor *text)
{
	char *open = strchr(rest_as_text(dat, text), '[');

	if (!open)
		return NULL;
	open[strcspn(open, "]")] = '\0';
	return open + 1;
}

struct tracedat_instance *tracedat_add_instance(struct tracedat_file *dat, const char *name,
						uint32_t page_size, struct error *err)
{
	if (page_size < RING_SMALLEST_PAGE || page_size > LIMIT_PAGE_SIZE) {
		error_format(err, "a page size of %" PRIu32 " is outside the limits of %d to %u",
			     page_size, RING_SMALLEST_PAGE, LIMIT_PAGE_SIZE);
		return NULL;
	}
	if (dat->instances.count >= LIMIT_INSTANCES) {
		error_format_final(err, "more instances than the limit of %d", LIMIT_INSTANCES);
		return NULL;
	}

	struct tracedat_instance *instance = arena_alloc(&dat->trace->arena, sizeof(*instance));

	instance->name = arena_strdup(&dat->trace->arena, name);
	instance->index = (uint32_t)dat->instances.count;
	instance->layout = (struct ring_layout){ .page_size = page_size, .swap = dat->swap };
	*array_push(&dat->instances) = instance;
	return instance;
}

int tracedat_add_stream(struct tracedat_file *dat, const struct tracedat_instance *instance,
			uint32_t cpu, uint64_t offset, uint64_t size, struct error *err)
{
	if (cpu >= LIMIT_CPUS)
		return error_limit(err, "CPU %" PRIu32 " is past the limit of %d", cpu, LIMIT_CPUS);
	if (!size)
		return 0;
	if (dat->streams.count >= LIMIT_CPUS)
		return error_limit(err, "more CPU buffers than the limit of %d", LIMIT_CPUS);

	struct tracedat_stream *stream = array_push(&dat->streams);

	stream->instance = instance;
	stream->cpu = cpu;
	stream->offset = offset;
	stream->end = offset + MIN(size, UINT64_MAX - offset);
	dat->trace->info.cpu_count = MAX(dat->trace->info.cpu_count, cpu + 1);
	return 0;
}

static int read_buffer(struct tracedat_file *dat, struct cursor *cur, struct error *err)
{
	uint64_t offset = cursor_u64(cur);
	const char *name = cursor_string(cur), *clock = dat->version >= 7 ? cursor_string(cur) : "";
	uint32_t page_size = dat->version >= 7 ? cursor_u32(cur) : dat->trace->info.page_size;
	uint64_t table_size = dat->version >= 7 ? (uint64_t)cursor_u32(cur) * CPU_ENTRY_SIZE : 0;
	struct cursor table = cursor_slice(cur, table_size);
	struct tracedat_section section;

	if (cursor_check(cur, "instance", err) < 0)
		return -1;

	struct tracedat_instance *instance = tracedat_add_instance(dat, name, page_size, err);

	if (!instance)
		return -1;
	instance->table_offset = offset;
	if (!table_size)
		return 0;
	if (*clock)
		instance->clock = arena_strdup(&dat->trace->arena, clock);
	/* If the section is cut off, each of its streams reports that. */
	if (tracedat_read_section_header(dat, offset, &section, err) == 0)
		instance->compressed = section.compressed;
	while (cursor_left(&table)) {
		uint32_t cpu = cursor_u32(&table);
		uint64_t data = cursor_u64(&table), size = cursor_u64(&table);

		if (tracedat_add_stream(dat, instance, cpu, data, size, err) < 0)
			return -1;
	}
	return 0;
}

static uint64_t statistic(const char *text, const char *label)
{
	const char *line = strstr(text, label);

	return line ? strtoull(line + strlen(label), NULL, 10) & ((UINT64_C(1) << 48) - 1) : 0;
}

/* The text is one CPU's statistics, or the heading of the instance that the next belong to. */
static void read_statistics(struct tracedat_file *dat, struct cursor *cur)
{
	char *text = rest_as_text(dat, cur);

	text += strspn(text, "\n");
	if (!strncmp(text, "Buffer: ", 8)) {
		text[strcspn(text, "\n")] = '\0';
		dat->statistics_instance = text + 8;
		return;
	}

	struct tracedat_statistics counts = {
		.instance = dat->statistics_instance ? dat->statistics_instance : "",
		.cpu = (uint32_t)statistic(text, "CPU:"),
		.events = statistic(text, "\nentries:") + statistic(text, "\nread events:"),
		.overwritten = statistic(text, "\noverrun:"),
		.dropped =
			statistic(text, "\ncommit overrun:") + statistic(text, "\ndropped events:"),
	};

	if (counts.events || counts.overwritten || counts.dropped)
		*array_push(&dat->statistics) = counts;
}

/* The text is "Linux HOST RELEASE MACHINE". */
static void read_uname(struct tracedat_file *dat, struct cursor *cur)
{
	struct trace_info *info = &dat->trace->info;
	char *text = rest_as_text(dat, cur);

	strsep(&text, " ");
	info->hostname = strsep(&text, " ");
	info->kernel = strsep(&text, " ");
	info->arch = strsep(&text, " ");
}

int tracedat_read_option(struct tracedat_file *dat, uint16_t id, struct cursor *body,
			 struct error *err)
{
	struct trace_info *info = &dat->trace->info;

	switch (id) {
	case TRACEDAT_OPTION_BUFFER:
		return read_buffer(dat, body, err);
	case TRACEDAT_OPTION_CPUSTAT:
		read_statistics(dat, body);
		return 0;
	case TRACEDAT_OPTION_DATE:
	case TRACEDAT_OPTION_OFFSET:
	case TRACEDAT_OPTION_TSC2NSEC:
	case TRACEDAT_OPTION_TIME_SHIFT:
		return time_correction_read(&dat->correction, id, body, err);
	case TRACEDAT_OPTION_TRACECLOCK:
		dat->top_clock = tracedat_active_clock(dat, body);
		return 0;
	case TRACEDAT_OPTION_UNAME:
		read_uname(dat, body);
		return 0;
	case TRACEDAT_OPTION_VERSION:
		info->recorder_version = rest_as_text(dat, body);
		return 0;
	case TRACEDAT_OPTION_CPUCOUNT:
		/* Other tools have put text under this id. */
		if (cursor_left(body) == 4) {
			uint32_t count = cursor_u32(body);

			if (count > LIMIT_CPUS)
				return error_limit(err, "%" PRIu32 " CPUs is past the limit of %d",
						   count, LIMIT_CPUS);
			info->cpu_count = MAX(info->cpu_count, count);
		}
		return 0;
	case TRACEDAT_OPTION_BUFFER_TEXT:
		dat->text_offset = cursor_u64(body);
		return 0;
	case TRACEDAT_OPTION_LAST_BOOT_INFO:
		dat->last_boot = rest_as_text(dat, body);
		return 0;
	case TRACEDAT_OPTION_PROCMAPS:
		/* trace-cmd saves maps only of the tasks that -P or -F chose. */
		info->cover.tasks = TASKS_SOME;
		return 0;
	case TRACEDAT_OPTION_KWORK_STATEMENT:
		return statement_read(dat->trace, body, err);
	case TRACEDAT_OPTION_KWORK_TGIDS:
		return tracing_data_read_tgids(dat->trace, body, err);
	default:
		if (id >= TRACEDAT_OPTION_HEADER_INFO && id < ARRAY_SIZE(dat->section_offsets) &&
		    dat->version >= 7)
			dat->section_offsets[id] = cursor_u64(body);
		return 0;
	}
}

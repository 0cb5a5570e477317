/*
 * Finds the data of a trace.dat whose lists are lost or wrong.
 *
 * trace-cmd ends a version 7 file with the option that says where each CPU's data lies, so any cut
 * loses it. But sections lie end to end, and in a buffer's section the CPUs that have data follow
 * in order, each from a page boundary. The statistics, which come earlier, say which CPUs those
 * are.
 *
 *   statistics   CPU 0 has 3 events, CPU 1 none, CPU 2 has 9, CPU 3 has 4
 *   pages        [100 200] [300] [150 250] [350 ... (the file ends here)
 *   result       CPU 0 takes the first two pages, and CPU 2 the next two and then a gap.
 *                CPU 3 is one gap.
 *
 * A CPU's plain pages end when its events have all been seen, or when time steps back. Compressed
 * data needs no such guess, since it starts with its number of chunks. Without statistics, the CPUs
 * are numbered in the order of their data, with a warning.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "formats/tracedat/read.h"

/* A search takes one buffer's section apart. */
struct salvage_search {
	struct tracedat_file *dat;
	struct tracedat_instance *instance;
	uint64_t offset, end;
};

static uint64_t end_of(const struct tracedat_file *dat, const struct tracedat_section *section)
{
	return section->body + MIN(section->size, dat->file->size - section->body);
}

/* Moves on to the section that follows, if there is one. Start with only `body` set. */
static bool next_section(const struct tracedat_file *dat, struct tracedat_section *section)
{
	struct error ignored;

	return tracedat_read_section_header(dat, end_of(dat, section), section, &ignored) == 0 &&
	       (section->id || section->size);
}

void tracedat_find_metadata(struct tracedat_file *dat, uint64_t first)
{
	struct tracedat_section section = { .body = first };

	while (next_section(dat, &section))
		if (section.id >= TRACEDAT_OPTION_HEADER_INFO &&
		    section.id < ARRAY_SIZE(dat->section_offsets) &&
		    !dat->section_offsets[section.id])
			dat->section_offsets[section.id] = section.offset;
}

int tracedat_check_end(struct tracedat_file *dat, uint64_t first, struct error *err)
{
	struct tracedat_section section = { .body = first };
	bool has_titles = false, has_strings = false;

	while (next_section(dat, &section)) {
		has_titles |= section.has_title;
		has_strings |= section.id == TRACEDAT_OPTION_STRINGS &&
			       section.size <= dat->file->size - section.body;
	}
	/* The strings, which hold the sections' titles, are written last. */
	if (!has_titles || has_strings ||
	    dat->file->size - end_of(dat, &section) >= TRACEDAT_SECTION_HEADER_SIZE)
		return 0;
	error_format(err, "offset %" PRIu64 ": the file is cut short", dat->file->size);
	return trace_damage(dat->trace, err);
}

static uint32_t u32_at(const struct salvage_search *search, uint64_t offset)
{
	struct error ignored;
	uint32_t value;

	return tracedat_read_u32(search->dat, offset, &value, &ignored) < 0 ? 0 : value;
}

/* Gives the end of one CPU's chunks, or the search's own offset if none start there. */
static uint64_t end_of_chunks(const struct salvage_search *search)
{
	uint32_t count = u32_at(search, search->offset);
	uint64_t offset = search->offset + (count ? 4 : 0);

	for (; count && offset < search->end; count--) {
		uint32_t size = u32_at(search, offset);

		offset = size ? offset + 8 + size : search->end;
	}
	return MIN(offset, search->end);
}

/* Plain pages are one CPU's until time steps back, or its @expected events have all been seen. */
static uint64_t end_of_pages(const struct salvage_search *search, uint64_t expected)
{
	SCOPED(buffer_free) struct buffer page = { 0 };
	struct ring_layout layout = search->instance->layout;
	uint64_t offset = search->offset, latest = 0, seen = 0;
	struct error ignored;

	for (; offset < search->end && (!expected || seen != expected);
	     offset += layout.page_size) {
		struct ring_walker walker;
		struct ring_event event;
		enum ring_step step;
		int64_t lost;

		if (file_read_block(search->dat->file, offset,
				    MIN(layout.page_size, search->end - offset), &page,
				    &ignored) < 0)
			return search->end;
		ring_start(&walker, page.data, page.size);
		for (bool first = true;
		     (step = ring_next(&walker, &layout, &event, &lost)) != RING_STEP_END;) {
			if (step != RING_STEP_EVENT)
				continue;
			if (first && event.time < latest)
				return offset;
			first = false;
			latest = event.time;
			seen++;
		}
	}
	return MIN(offset, search->end);
}

/* An instance's pages may be larger than the machine's. The length in a full one shows that. */
static void fit_page_size(struct salvage_search *search)
{
	SCOPED(buffer_free) struct buffer page = { 0 };
	struct ring_layout *layout = &search->instance->layout;
	uint64_t offset = search->offset + 4;
	size_t header_size = 8 + layout->long_size;
	struct error ignored;
	int status = search->instance->compressed
			     ? tracedat_read_packed(search->dat, &search->dat->unpacker, &offset,
						    LIMIT_CHUNK_SIZE, &page, &ignored)
			     : file_read_block(search->dat->file, search->offset, header_size,
					       &page, &ignored);

	if (status < 0 || page.size < header_size)
		return;

	uint64_t length =
		load_unsigned(page.data + 8, layout->long_size, layout->swap) & RING_LENGTH_MASK;

	while (length + header_size > layout->page_size && length < LIMIT_PAGE_SIZE / 2)
		layout->page_size *= 2;
}

/* Takes the next CPU's data. If there is none, the stream lies past the file and reports a gap. */
static int take_stream(struct salvage_search *search, uint32_t cpu, uint64_t expected,
		       struct error *err)
{
	struct tracedat_file *dat = search->dat;
	uint64_t start = roundup(search->offset, dat->trace->info.page_size);

	/* Not every writer pads chunks to a page boundary. */
	if (search->instance->compressed && start - search->offset >= 4 &&
	    u32_at(search, search->offset))
		start = search->offset;
	search->offset = start;
	if (start < search->end) {
		fit_page_size(search);
		search->offset = search->instance->compressed ? end_of_chunks(search)
							      : end_of_pages(search, expected);
	}
	if (search->offset == start) {
		search->offset = search->end;
		return tracedat_add_stream(dat, search->instance, cpu, dat->file->size, 1, err);
	}

	bool is_cut = search->offset == dat->file->size;

	return tracedat_add_stream(dat, search->instance, cpu, start,
				   search->offset - start + is_cut, err);
}

static bool has_streams(const struct tracedat_file *dat, const char *name)
{
	for (size_t i = 0; i < dat->streams.count; i++)
		if (!strcmp(dat->streams.items[i].instance->name, name))
			return true;
	return false;
}

/* Gives the first instance that the statistics credit with events and that has no data yet. */
static const char *next_instance_name(const struct tracedat_file *dat)
{
	const char *tried = NULL;

	for (size_t i = 0; i < dat->statistics.count; i++) {
		const struct tracedat_statistics *counts = &dat->statistics.items[i];

		if (!counts->events || counts->instance == tried)
			continue;
		if (!has_streams(dat, counts->instance))
			return counts->instance;
		tried = counts->instance;
	}
	return NULL;
}

static int take_counted_cpus(struct salvage_search *search, struct error *err)
{
	const struct tracedat_file *dat = search->dat;

	for (size_t i = 0; i < dat->statistics.count; i++) {
		const struct tracedat_statistics *counts = &dat->statistics.items[i];

		if (counts->events && !strcmp(counts->instance, search->instance->name) &&
		    take_stream(search, counts->cpu, counts->events, err) < 0)
			return -1;
	}
	return 0;
}

static int take_cpus_in_turn(struct salvage_search *search, struct error *err)
{
	struct trace *trace = search->dat->trace;
	uint32_t count = trace->info.cpu_count;

	trace_warn(trace,
		   "%s has lost its list of CPUs: they are numbered in the order of their data, "
		   "which is wrong if one had no events",
		   trace->input->name);
	for (uint32_t cpu = 0; count ? cpu < count : search->offset < search->end; cpu++)
		if (take_stream(search, cpu, 0, err) < 0)
			return -1;
	return 0;
}

static int take_buffer(struct tracedat_file *dat, const struct tracedat_section *section,
		       struct error *err)
{
	const char *name = next_instance_name(dat);
	struct salvage_search search = {
		.dat = dat,
		.instance = tracedat_add_instance(dat, name ? name : "", dat->trace->info.page_size,
						  err),
		.offset = section->body,
		.end = end_of(dat, section),
	};

	if (!search.instance)
		return -1;
	search.instance->compressed = section->compressed;
	search.instance->layout.long_size = dat->trace->info.long_size;
	return name ? take_counted_cpus(&search, err) : take_cpus_in_turn(&search, err);
}

static bool is_listed(const struct tracedat_file *dat, uint64_t offset)
{
	for (size_t i = 0; i < dat->instances.count; i++)
		if (dat->instances.items[i]->table_offset == offset)
			return true;
	return false;
}

int tracedat_find_buffers(struct tracedat_file *dat, uint64_t first, struct error *err)
{
	struct tracedat_section section = { .body = first };

	while (next_section(dat, &section))
		if (section.id == TRACEDAT_OPTION_BUFFER && !is_listed(dat, section.offset) &&
		    end_of(dat, &section) > section.body && take_buffer(dat, &section, err) < 0)
			return -1;
	/* Instances that are cut off whole leave gaps. */
	section = (struct tracedat_section){ .body = dat->file->size };
	while (dat->streams.count && next_instance_name(dat))
		if (take_buffer(dat, &section, err) < 0)
			return -1;
	return 0;
}

static int compare_offsets(const void *left, const void *right)
{
	const struct tracedat_stream *a = *(struct tracedat_stream *const *)left;
	const struct tracedat_stream *b = *(struct tracedat_stream *const *)right;

	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	return (a < b) - (a > b);
}

int tracedat_separate_streams(struct tracedat_file *dat, struct error *err)
{
	size_t count = dat->streams.count;
	SCOPED(scoped_free) struct tracedat_stream **sorted = allocate(count, sizeof(*sorted));

	for (size_t i = 0; i < count; i++)
		sorted[i] = &dat->streams.items[i];
	qsort(sorted, count, sizeof(*sorted), compare_offsets);
	for (size_t i = 1; i < count; i++) {
		struct tracedat_stream *stream = sorted[i - 1];

		if (stream->end <= sorted[i]->offset || sorted[i]->offset >= dat->file->size)
			continue;
		stream->end = sorted[i]->offset;
		stream->is_cut = stream->started = stream->end == stream->offset;
		error_format(err,
			     "offset %" PRIu64 ": the data of CPUs %" PRIu32 " and %" PRIu32
			     " overlap",
			     stream->end, stream->cpu, sorted[i]->cpu);
		if (trace_damage(dat->trace, err) < 0)
			return -1;
	}
	return 0;
}

/* Opens and closes a trace.dat. read.h says what the other files do. */
#include "formats/tracedat/read.h"

#include <stdlib.h>

#include "formats/borrow.h"
#include "formats/tracedat/unpack_ahead.h"

#define BLOCKS_TOTAL ((size_t)2 << 20)
#define BLOCK_LARGEST ((size_t)64 << 10)

static bool probe(const uint8_t *head, size_t size)
{
	return size >= TRACEDAT_MAGIC_SIZE && !memcmp(head, TRACEDAT_MAGIC, TRACEDAT_MAGIC_SIZE);
}

static void settle_clocks(struct tracedat_file *dat)
{
	struct trace_info *info = &dat->trace->info;
	int64_t chosen_offset = dat->correction.chosen_offset;

	if (dat->correction.has_date && chosen_offset > -LIMIT_TIME && chosen_offset < LIMIT_TIME) {
		info->stated.has_wall_clock = true;
		info->stated.wall_clock_offset = -chosen_offset;
	}
	for (size_t i = 0; i < dat->instances.count; i++) {
		struct tracedat_instance *instance = dat->instances.items[i];

		if (!instance->clock)
			instance->clock = dat->top_clock;
		instance->tick_ns = clock_tick_ns(instance->clock, &dat->correction);
		instance->layout.long_size = info->long_size;
		*array_push(&info->buffers) =
			(struct trace_buffer){ instance->name, instance->clock, instance->tick_ns };
	}
	info->clock = dat->streams.count ? dat->streams.items[0].instance->clock : dat->top_clock;
	for (size_t i = 0; i < dat->streams.count; i++) {
		const struct tracedat_instance *instance = dat->streams.items[i].instance;

		if (info->clock && instance->clock && strcmp(info->clock, instance->clock) != 0)
			trace_warn(dat->trace,
				   "instances use different clocks (%s and %s), so times "
				   "in one do not compare with times in another",
				   info->clock, instance->clock);
		if (instance->tick_ns > 1)
			trace_warn(dat->trace, "the clock \"%s\" advances only every %u ms",
				   instance->clock, instance->tick_ns / 1000000);
		if (!instance->tick_ns) {
			info->clock_is_not_time = true;
			info->clock = instance->clock;
		}
	}
}

static void close_tracedat(struct trace *trace)
{
	struct tracedat_file *dat = trace->state;

	unpack_ahead_stop(dat->unpack_ahead);
	for (size_t i = 0; i < dat->streams.count; i++)
		tracedat_stream_free(&dat->streams.items[i]);
	free(dat->streams.items);
	free(dat->instances.items);
	free(dat->statistics.items);
	free(dat->plain_types.items);
	time_correction_free(&dat->correction);
	tracedat_unpacker_free(&dat->unpacker);
	buffer_free(&dat->moved_kallsyms);
	free(dat);
}

static int hand_over_to_text(struct trace *trace, struct error *err)
{
	SCOPED(file_close) struct file text = { .fd = -1 };

	if (tracedat_extract_text(trace->state, &text, err) < 0)
		return -1;
	close_tracedat(trace);
	type_table_free(&trace->type_table);
	trace->type_table = (struct type_table){ 0 };
	if (text_reader_open(trace, &text, err) < 0)
		return -1;
	trace->info.format = "trace.dat with a latency tracer's text";
	return 0;
}

static int open_tracedat(struct trace *trace, struct error *err)
{
	struct tracedat_file *dat = trace->state = allocate(1, sizeof(*dat));

	dat->trace = trace;
	dat->file = &trace->input->file;
	if (tracedat_read_header(dat, err) < 0 || trace_borrow_formats(trace, err) < 0 ||
	    tracedat_separate_streams(dat, err) < 0 || tracedat_apply_last_boot(dat, err) < 0)
		return -1;
	if (dat->text_offset && !dat->streams.count)
		return hand_over_to_text(trace, err);
	if (dat->text_offset)
		trace_warn(trace, "%s also holds a latency tracer's text, which is not read",
			   trace->input->name);
	settle_clocks(dat);
	if (trace->options.stacks)
		tracedat_find_stack_types(dat);
	dat->block_size = MIN(BLOCKS_TOTAL / (dat->streams.count + 1), BLOCK_LARGEST);
	for (size_t i = 0; i < dat->streams.count; i++) {
		struct tracedat_stream *stream = &dat->streams.items[i];

		trace->bytes_total += MIN(stream->end - stream->offset, dat->file->size);
		if (tracedat_stream_start(dat, stream, err) < 0)
			return -1;
	}
	dat->unpack_ahead = unpack_ahead_start(dat);
	tracedat_start_lanes(dat);

	bool packed = dat->compression != COMPRESSION_NONE;

	trace->info.format =
		arena_printf(&trace->arena, "trace.dat version %d%s%s", dat->version,
			     packed ? ", " : "", packed ? compression_name(dat->compression) : "");
	return 0;
}

static int read_kallsyms(const struct trace *trace, struct buffer *text, struct error *err)
{
	const struct tracedat_file *dat = trace->state;

	if (!dat->has_moved_kallsyms)
		return tracedat_read_kallsyms(dat, text, err);
	buffer_put(text, dat->moved_kallsyms.data, dat->moved_kallsyms.size);
	return 0;
}

const struct reader tracedat_reader = { probe, open_tracedat, tracedat_next_event, read_kallsyms,
					close_tracedat };

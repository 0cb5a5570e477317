/*
 * A stream gives the events and gaps of one CPU in one instance, block by block.
 *
 * The stream always holds its next event, and perhaps a gap that goes out before it. A loss or
 * damage starts a gap at the time of the event before, and the next sound event ends it:
 *
 *   pages    [100 200] [lost 7: 500] [damaged] [900]
 *   stream   100, 200, gap 200-500 of 7 events, 500, gap 500-900, 900
 *
 * A loss before the first event means that the buffer wrapped. A gap that no event ends lasts to
 * the end of the trace.
 */
#include <inttypes.h>

#include "formats/tracedat/unpack_ahead.h"

static int report_damage(struct tracedat_file *dat, const struct tracedat_stream *stream,
			 struct error *err)
{
	error_format_prefix(err, "data of CPU %" PRIu32, stream->cpu);
	return trace_damage(dat->trace, err);
}

static int read_chunk(struct tracedat_file *dat, struct tracedat_stream *stream, struct error *err)
{
	if (!stream->started) {
		stream->started = true;
		/* Some writers state a size that is 4 bytes short, so the count decides. */
		stream->is_cut =
			tracedat_read_u32(dat, stream->offset, &stream->chunks_left, err) < 0;
		if (stream->is_cut)
			return report_damage(dat, stream, err);
		stream->offset += sizeof(stream->chunks_left);
	}
	while (stream->chunks_left && !stream->is_cut) {
		stream->chunks_left--;
		stream->next_block_offset = stream->offset;
		if (stream->offset >= stream->end) {
			error_format(err, "offset %" PRIu64 ": more chunks than data",
				     stream->offset);
		} else if (unpack_ahead_take(dat->unpack_ahead, stream) ||
			   tracedat_read_packed(dat, &dat->unpacker, &stream->offset,
						LIMIT_CHUNK_SIZE, &stream->next_block, err) == 0) {
			stream->has_next_block = true;
			unpack_ahead_ask(dat->unpack_ahead, stream);
			return 0;
		}
		/* If its sizes were sound, the offset has moved on to the next chunk. */
		stream->is_cut = stream->offset == stream->next_block_offset;
		stream->next_block_follows_damage = true;
		if (report_damage(dat, stream, err) < 0)
			return -1;
	}
	return 0;
}

static int read_pages(struct tracedat_file *dat, struct tracedat_stream *stream, struct error *err)
{
	uint32_t page_size = stream->instance->layout.page_size;
	uint64_t whole_pages = MAX(dat->block_size / page_size, 1) * (uint64_t)page_size;

	if (stream->offset >= stream->end || stream->is_cut)
		return 0;
	if (stream->offset >= dat->file->size) {
		stream->is_cut = true;
		error_format(err, "offset %" PRIu64 ": the file is cut short", dat->file->size);
		return report_damage(dat, stream, err);
	}

	uint64_t size = MIN(whole_pages, MIN(stream->end, dat->file->size) - stream->offset);

	if (file_read_block(dat->file, stream->offset, size, &stream->next_block, err) < 0)
		return -1;
	stream->next_block_offset = stream->offset;
	stream->offset += size;
	stream->has_next_block = true;
	return 0;
}

int tracedat_stream_read_ahead(struct tracedat_file *dat, struct tracedat_stream *stream,
			       struct error *err)
{
	uint64_t before = stream->offset;
	/* A buffer from a worker may be smaller, so the difference needs all 64 bits. */
	uint64_t capacity = stream->next_block.capacity;

	if (stream->has_next_block)
		return 0;

	int status = stream->instance->compressed ? read_chunk(dat, stream, err)
						  : read_pages(dat, stream, err);

	buffer_reserve(&stream->next_block, PAYLOAD_SLACK);
	dat->trace->bytes_done += stream->offset - before;
	dat->held_size += stream->next_block.capacity - capacity;
	if (status == 0 && limit_expansion_exceeded(dat->file->size, dat->held_size))
		return error_limit(err, LIMIT_EXPANSION_MESSAGE);
	return status;
}

/* Losses with no event between them make one gap. */
static void note_gap(struct tracedat_stream *stream, enum gap_cause cause, int64_t count)
{
	if (!stream->has_gap) {
		stream->has_gap = true;
		stream->gap_start = stream->time;
		stream->gap = (struct event_gap){ GAP_OPEN_END, NO_VALUE, cause };
	}
	if (count != NO_VALUE)
		stream->gap.count = MIN(MAX(stream->gap.count, 0) + count, LIMIT_TIME);
}

static void note_loss(struct tracedat_stream *stream, int64_t count)
{
	if (count == NO_VALUE && stream->unplaced_losses) {
		count = (int64_t)stream->unplaced_losses;
		stream->unplaced_losses = 0;
	}
	note_gap(stream, stream->has_event ? GAP_LOST : GAP_OVERWRITTEN, count);
}

/* Gives 1 with the walker at the start of the next block, 0 if there is none, or -1. */
static int enter_next_block(struct tracedat_file *dat, struct tracedat_stream *stream,
			    struct error *err)
{
	if (tracedat_stream_read_ahead(dat, stream, err) < 0)
		return -1;
	if (stream->next_block_follows_damage || (!stream->has_next_block && stream->is_cut))
		note_gap(stream, GAP_DAMAGED, NO_VALUE);
	stream->next_block_follows_damage = false;
	if (!stream->has_next_block)
		return 0;

	struct buffer used = stream->block;

	if (stream->block_has_queued_events && stream->lane.count) {
		used = stream->old_block;
		stream->old_block = stream->block;
		stream->lane.in_old_block = stream->lane.count;
	}
	stream->block_has_queued_events = false;
	stream->block = stream->next_block;
	stream->next_block = used;
	stream->block_offset = stream->next_block_offset;
	stream->has_next_block = false;
	ring_start(&stream->walker, stream->block.data, stream->block.size);
	return 1;
}

static int skip_damage(struct tracedat_file *dat, struct tracedat_stream *stream, const char *what,
		       struct error *err)
{
	uint64_t offset = stream->block_offset;
	uint32_t page_size = stream->instance->layout.page_size;

	if (!stream->instance->compressed)
		offset += (uint64_t)(stream->walker.next_page - 1 - stream->block.data) /
			  page_size * page_size;
	stream->walker.at = stream->walker.end;
	note_gap(stream, GAP_DAMAGED, NO_VALUE);
	error_format(err, "offset %" PRIu64 ": %s", offset, what);
	return report_damage(dat, stream, err);
}

bool tracedat_stream_accept(const struct tracedat_file *dat, struct tracedat_stream *stream)
{
	uint64_t time = stream->event.time * MAX(stream->instance->tick_ns, 1);

	if (dat->correction.in_use)
		time = time_correction_apply(&dat->correction, stream->cpu, time);
	if (stream->event.size < 2 || time >= (uint64_t)LIMIT_TIME)
		return false;
	stream->time = (int64_t)time;
	stream->has_event = true;
	stream->gap.end = MAX(stream->time, stream->gap_start);
	return true;
}

int tracedat_stream_settle(struct tracedat_file *dat, struct tracedat_stream *stream,
			   enum ring_step step, int64_t lost, struct error *err)
{
	for (;;
	     step = ring_next(&stream->walker, &stream->instance->layout, &stream->event, &lost)) {
		int status = 0;

		if (step == RING_STEP_EVENT && stream->event.size >= 2) {
			if (tracedat_stream_accept(dat, stream))
				return 0;
			status = skip_damage(dat, stream, "an impossible time", err);
		} else if (step == RING_STEP_LOSS) {
			if (!dat->trace->stated_gaps_are_complete)
				note_loss(stream, lost);
		} else if (step != RING_STEP_END) {
			status = skip_damage(dat, stream,
					     "a page with an impossible time or length", err);
		} else if ((status = enter_next_block(dat, stream, err)) == 0) {
			/* A full buffer that drops new events leaves no mark on any page. */
			if (stream->unplaced_losses)
				note_loss(stream, NO_VALUE);
			stream->has_event = false;
			return 0;
		}
		if (status < 0)
			return -1;
	}
}

/*
 * The statistics know of losses that a full page had no room to count. To learn how many, this sums
 * the counts that the pages do have, on a copy of the stream.
 */
static int place_known_losses(struct tracedat_file *dat, struct tracedat_stream *stream,
			      const struct tracedat_statistics *losses, struct error *err)
{
	SCOPED(tracedat_stream_free) struct tracedat_stream copy = *stream;
	uint64_t total = losses->overwritten + losses->dropped, counted = 0;
	bool any_uncounted = false;
	int status;

	while ((status = enter_next_block(dat, &copy, err)) > 0) {
		enum ring_step step;
		int64_t lost = NO_VALUE;

		while ((step = ring_next(&copy.walker, &copy.instance->layout, &copy.event,
					 &lost)) != RING_STEP_END) {
			copy.walker.at =
				copy.walker.end; /* only the start of a page tells of loss */
			if (step == RING_STEP_LOSS && lost == NO_VALUE)
				any_uncounted = true;
			else if (step == RING_STEP_LOSS)
				counted += (uint64_t)lost;
		}
	}
	dat->trace->bytes_done = 0;
	dat->held_size -= copy.block.capacity + copy.next_block.capacity;
	stream->unplaced_losses = total - MIN(counted, total);
	if (!any_uncounted && losses->overwritten > counted) {
		note_loss(stream, (int64_t)(losses->overwritten - counted));
		stream->unplaced_losses = losses->dropped;
	}
	return status;
}

int tracedat_stream_start(struct tracedat_file *dat, struct tracedat_stream *stream,
			  struct error *err)
{
	for (size_t i = 0; i < dat->statistics.count; i++) {
		const struct tracedat_statistics *losses = &dat->statistics.items[i];

		if (losses->cpu != stream->cpu || !(losses->overwritten || losses->dropped) ||
		    strcmp(losses->instance, stream->instance->name) != 0)
			continue;
		if (place_known_losses(dat, stream, losses, err) < 0)
			return -1;
		break;
	}
	return tracedat_stream_settle(dat, stream, RING_STEP_END, NO_VALUE, err);
}

void tracedat_stream_free(struct tracedat_stream *stream)
{
	buffer_free(&stream->old_block);
	buffer_free(&stream->block);
	buffer_free(&stream->next_block);
}

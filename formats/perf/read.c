/* The second pass merges the sequences into one stream. read.h has a worked example. */
#include "formats/perf/read.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/files/codec.h"
#include "formats/perf/read_deferred.h"

static bool probe(const uint8_t *head, size_t size)
{
	static const char *const magics[] = { "PERFILE2", "2ELIFREP", "PERFFILE", "ELIFFREP" };

	for (size_t i = 0; i < ARRAY_SIZE(magics) && size >= 8; i++)
		if (!memcmp(head, magics[i], 8))
			return true;
	return false;
}

static int open_perf(struct trace *trace, struct error *err)
{
	struct perf_file *perf = trace->state = allocate(1, sizeof(*perf));

	perf->trace = trace;
	*array_push(&perf->files) = trace->input->file;
	if (perf_read_header(perf, err) < 0 || perf_index(perf, err) < 0 ||
	    perf_bind_types(perf, err) < 0)
		return -1;
	perf_state_cover(perf);
	perf_start_lanes(perf);
	for (size_t i = 0; i < perf->sequences.count; i++)
		trace->bytes_total += perf->sequences.items[i].size;
	trace->info.format = arena_printf(
		&trace->arena, "perf.data%s%s%s", perf->is_pipe ? ", pipe mode" : "",
		trace->input->folder ? ", folder" : "", perf->is_compressed ? ", zstd" : "");
	return 0;
}

/* Notes a gap of one event in the place of @record, which lies at @offset. */
static int skip_damaged_record(struct perf_file *perf, const struct perf_record *record,
			       uint64_t offset, struct error *err)
{
	struct perf_gap *last =
		perf->damaged.count ? &perf->damaged.items[perf->damaged.count - 1] : NULL;

	error_format_prefix(err, "%soffset %" PRIu64, perf->is_compressed ? "unpacked " : "",
			    offset);
	if (last && last->cpu == record->cpu)
		last->gap.count++;
	else
		*array_push(&perf->damaged) =
			(struct perf_gap){ { record->time, 1, GAP_DAMAGED }, record->cpu };
	return trace_damage(perf->trace, err);
}

static int give_gap(struct event *event, int64_t time, const struct perf_gap *gap)
{
	event_init(event, EVENT_GAP, time, gap->cpu);
	event->gap = gap->gap;
	return 1;
}

static int give_damage(struct perf_file *perf, struct event *event)
{
	const struct perf_gap *gap = &perf->damaged.items[perf->next_damaged++];

	if (perf->next_damaged == perf->damaged.count)
		perf->next_damaged = perf->damaged.count = 0;
	return give_gap(event, gap->gap.end, gap);
}

/* Gives 1 with @event filled, 0 if @queued yields none, or -1. */
static int decode(struct perf_file *perf, const struct queued_event *queued, struct event *event,
		  struct error *err)
{
	struct perf_record record;

	if (queued->type) {
		event_from_plain(event, queued);
		return 1;
	}
	if (!queued->payload)
		return give_gap(event, queued->time, &perf->gaps.items[queued->place]);
	perf_record_init(&record, queued->payload, perf->swap);
	record.attr = perf->attrs.items[queued->tid];
	record.time = queued->time;
	record.cpu = queued->cpu;

	int status = perf_decode(perf, &record, event, err);

	return status < 0 ? skip_damaged_record(perf, &record, queued->place, err) : status;
}

static int next_event(struct trace *trace, struct event *event, struct error *err)
{
	struct perf_file *perf = trace->state;
	struct merge *merge = &trace->merge;
	int status = 0;

	while (status == 0) {
		int has_more = merge_peek(merge, err);

		if (has_more < 0)
			return -1;
		if (perf->damaged.count &&
		    (!has_more || (*merge->row.at)->time > perf->damaged.items[0].gap.end))
			status = give_damage(perf, event);
		else if (has_more)
			status = decode(perf, *merge->row.at++, event, err);
		else
			return 0;
	}
	merge->row.end = perf->damaged.count ? merge->row.at : merge->end;
	return status;
}

static int read_kallsyms(const struct trace *trace, struct buffer *text, struct error *err)
{
	const struct perf_file *perf = trace->state;
	const struct buffer *packed = &perf->packed_kallsyms;

	if (packed->size < 8) {
		buffer_put(text, perf->kallsyms.data, perf->kallsyms.size);
		return 0;
	}

	SCOPED(codec_free) struct codec codec = { .kind = COMPRESSION_ZSTD };
	uint64_t size = load_u64(packed->data, perf->swap);

	if (size > LIMIT_SECTION_SIZE)
		return error_limit(err, "%" PRIu64 " bytes is past the limit of %u for one section",
				   size, LIMIT_SECTION_SIZE);

	/* In pipe mode padding follows the frame, so this stops where the frame does. */
	struct cursor frame = cursor_over(packed->data + 8, packed->size - 8, 0, false);
	int status = codec_unpack_stream(&codec, &frame, text, (size_t)size, err);

	if (status == 0 || (status > 0 && text->size != size))
		return error_set(err, "does not unpack to the stated %" PRIu64 " bytes", size);
	return MIN(status, 0);
}

static void close_perf(struct trace *trace)
{
	struct perf_file *perf = trace->state;

	for (size_t i = 1; i < perf->files.count; i++)
		file_close(&perf->files.items[i]);
	for (size_t i = 0; i < ARRAY_SIZE(perf->targets); i++)
		map_free(&perf->targets[i].threads);
	free(perf->arguments.items);
	free(perf->damaged.items);
	free(perf->files.items);
	free(perf->sequences.items);
	free(perf->gaps.items);
	free(perf->attrs.items);
	deferred_chains_free(perf->deferred);
	map_free(&perf->attr_by_id);
	map_free(&perf->cgroup_paths);
	map_free(&perf->sightings);
	buffer_free(&perf->packed_kallsyms);
	buffer_free(&perf->kallsyms);
	buffer_free(&perf->split_record);
	free(perf);
}

const struct reader perf_reader = { probe, open_perf, next_event, read_kallsyms, close_perf };

#include "formats/perf/write_record.h"

#include <sys/mman.h>

#include "base/bytes.h"
#include "formats/perf/write_header.h"

static void put_u64(struct buffer *out, uint64_t value)
{
	buffer_put_unsigned(out, 8, value);
}

static void put_pair(struct buffer *out, uint32_t first, uint32_t second)
{
	buffer_put_unsigned(out, 4, first);
	buffer_put_unsigned(out, 4, second);
}

/* The name is cut to the longest path, so that its record always fits. */
static void put_name(struct buffer *out, const char *name)
{
	size_t length = strnlen(name, PATH_MAX - 1);

	buffer_put(out, name, length);
	buffer_put_repeated(out, 0, 8 - length % 8);
}

size_t perf_open_record(struct buffer *out, uint32_t type, uint16_t misc)
{
	size_t start = out->size;

	buffer_put_unsigned(out, 4, type);
	buffer_put_unsigned(out, 2, misc);
	buffer_put_unsigned(out, 2, 0);
	return start;
}

bool perf_close_record(struct buffer *out, size_t start)
{
	store_unsigned(out->data + start + 6, 2, out->size - start, out->swap);
	return out->size - start <= UINT16_MAX;
}

static void close_with_origin(struct buffer *out, size_t start, const struct perf_origin *origin)
{
	put_pair(out, origin->pid, origin->tid);
	put_u64(out, origin->time);
	put_pair(out, origin->cpu, 0);
	put_u64(out, origin->id);
	perf_close_record(out, start);
}

static void put_counters(struct buffer *out, uint64_t format, const struct event_counters *counters)
{
	bool group = format & PERF_FORMAT_GROUP;

	put_u64(out, group ? counters->count : counters->values[0].value);
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		put_u64(out, counters->enabled_ns);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		put_u64(out, counters->running_ns);
	for (uint32_t i = 0; i < (group ? counters->count : 1); i++) {
		if (group)
			put_u64(out, counters->values[i].value);
		if (format & PERF_FORMAT_ID)
			put_u64(out, counters->values[i].id);
		if (format & PERF_READ_FORMAT_LOST)
			put_u64(out, 0);
	}
}

static void put_chain(struct buffer *out, const struct event_stack *stack)
{
	put_u64(out,
		stack->depth + (stack->kernel_depth > 0) + (stack->depth > stack->kernel_depth));
	for (uint32_t i = 0; i < stack->depth; i++) {
		if (i == stack->kernel_depth)
			put_u64(out, PERF_CONTEXT_USER);
		else if (i == 0)
			put_u64(out, PERF_CONTEXT_KERNEL);
		put_u64(out, stack->addresses[i]);
	}
}

int perf_put_sample(struct buffer *out, const struct perf_event_attr *attr,
		    const struct perf_written_sample *sample, struct error *err)
{
	const struct perf_origin *origin = &sample->origin;
	uint16_t mode = sample->in_user ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL;
	size_t start = perf_open_record(out, PERF_RECORD_SAMPLE, mode);

	put_u64(out, origin->id);
	if (attr->sample_type & PERF_SAMPLE_IP)
		put_u64(out, sample->ip);
	put_pair(out, origin->pid, origin->tid);
	put_u64(out, origin->time);
	put_pair(out, origin->cpu, 0);
	if (attr->sample_type & PERF_SAMPLE_PERIOD)
		put_u64(out, sample->period);
	if (attr->sample_type & PERF_SAMPLE_READ)
		put_counters(out, attr->read_format, &sample->counters);
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		put_chain(out, &sample->stack);
	if (attr->sample_type & PERF_SAMPLE_RAW) {
		size_t padded = roundup(sample->payload_size + 4, 8) - 4;

		buffer_put_unsigned(out, 4, padded);
		buffer_put(out, sample->payload, sample->payload_size);
		buffer_put_repeated(out, 0, padded - sample->payload_size);
	}
	if (!perf_close_record(out, start))
		return error_set(err, "a sample of %zu bytes does not fit a perf record",
				 out->size - start);
	return 0;
}

void perf_put_lost(struct buffer *out, const struct perf_origin *origin, uint64_t count)
{
	size_t start = perf_open_record(out, PERF_RECORD_LOST, 0);

	put_u64(out, origin->id);
	put_u64(out, count);
	close_with_origin(out, start, origin);
}

void perf_put_lost_samples(struct buffer *out, const struct perf_origin *origin, uint64_t count)
{
	size_t start = perf_open_record(out, PERF_RECORD_LOST_SAMPLES, 0);

	put_u64(out, count);
	close_with_origin(out, start, origin);
}

void perf_put_throttle(struct buffer *out, const struct perf_origin *origin, uint64_t stream,
		       bool throttled)
{
	size_t start =
		perf_open_record(out, throttled ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE, 0);

	put_u64(out, origin->time);
	put_u64(out, origin->id);
	put_u64(out, stream);
	close_with_origin(out, start, origin);
}

void perf_put_comm(struct buffer *out, const struct perf_origin *origin, const char *comm,
		   bool exec)
{
	size_t start =
		perf_open_record(out, PERF_RECORD_COMM, exec ? PERF_RECORD_MISC_COMM_EXEC : 0);

	put_pair(out, origin->pid, origin->tid);
	put_name(out, comm);
	close_with_origin(out, start, origin);
}

void perf_put_task(struct buffer *out, const struct perf_origin *origin, uint32_t type,
		   int32_t parent_pid, int32_t parent_tid)
{
	size_t start = perf_open_record(out, type, 0);

	put_pair(out, origin->pid, parent_pid);
	put_pair(out, origin->tid, parent_tid);
	put_u64(out, origin->time);
	close_with_origin(out, start, origin);
}

void perf_put_switch(struct buffer *out, const struct perf_origin *origin,
		     const struct event_switch *context_switch)
{
	uint16_t misc = (context_switch->out ? PERF_RECORD_MISC_SWITCH_OUT : 0) |
			(context_switch->preempted ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0);
	size_t start = perf_open_record(out, PERF_RECORD_SWITCH_CPU_WIDE, misc);

	put_pair(out, context_switch->other_pid, context_switch->other_tid);
	close_with_origin(out, start, origin);
}

static void put_mapped_range(struct buffer *out, const struct event_mmap *map)
{
	put_u64(out, map->start);
	put_u64(out, map->length);
	put_u64(out, map->file_offset);
}

void perf_put_mmap(struct buffer *out, const struct perf_origin *origin,
		   const struct event_mmap *map)
{
	size_t id_size = map->build_id ? MIN(map->build_id_size, BUILD_ID_MAX) : 0;
	uint16_t misc = PERF_RECORD_MISC_USER | (id_size ? PERF_MISC_BUILD_ID_IN_MMAP : 0);
	size_t start = perf_open_record(out, PERF_RECORD_MMAP2, misc);

	put_pair(out, origin->pid, origin->tid);
	put_mapped_range(out, map);
	/* With no build id, these 24 bytes read as device and inode 0. */
	buffer_put_unsigned(out, 1, id_size);
	buffer_put_repeated(out, 0, 3);
	buffer_put(out, map->build_id, id_size);
	buffer_put_repeated(out, 0, BUILD_ID_MAX - id_size);
	put_pair(out, PROT_READ | PROT_EXEC, MAP_PRIVATE);
	put_name(out, map->path);
	close_with_origin(out, start, origin);
}

void perf_put_kernel_mmap(struct buffer *out, const struct event_mmap *map)
{
	size_t start = perf_open_record(out, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL);

	put_pair(out, UINT32_MAX, 0);
	put_mapped_range(out, map);
	put_name(out, map->path);
	close_with_origin(out, start, &(struct perf_origin){ 0 });
}

void perf_put_kernel_map(struct buffer *out, uint64_t text, uint64_t stext, uint64_t etext)
{
	uint64_t start = text ? text : stext;
	struct event_mmap map = {
		.start = start,
		.length = (etext > start ? etext : UINT64_MAX) - start,
		.file_offset = start,
		.path = text ? PERF_KERNEL_NAME "_text" : PERF_KERNEL_NAME "_stext",
	};

	if (start)
		perf_put_kernel_mmap(out, &map);
}

void perf_put_round(struct buffer *out)
{
	perf_close_record(out, perf_open_record(out, PERF_TOOL_FINISHED_ROUND, 0));
}

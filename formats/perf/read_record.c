/* Turns one of the kernel's records into one event. */
#include "formats/perf/read_deferred.h"

static const struct perf_attr *attr_of_sample(const struct perf_file *perf,
					      const struct perf_record *record)
{
	const struct perf_attr *first = perf->attrs.count ? perf->attrs.items[0] : NULL;
	bool has_id = perf->attrs.count > 1 && perf->id_at && perf->id_at + 8 <= record->size;
	uint64_t id = has_id ? load_u64(record->bytes + perf->id_at, perf->swap) : 0;

	return id ? map_get(&perf->attr_by_id, id) : first;
}

static int place_sample(const struct perf_file *perf, struct perf_record *record, struct error *err)
{
	const struct perf_attr *attr = record->attr = attr_of_sample(perf, record);

	if (!attr)
		return error_set(err, "a sample of an event that the file does not describe");
	if (record->size < attr->fixed_size)
		return error_set(err, "a sample of %u bytes, where %u are needed", record->size,
				 attr->fixed_size);

	uint64_t time = attr->time_at ? load_u64(record->bytes + attr->time_at, perf->swap) : 0;

	record->time = attr->time_at ? (int64_t)time : NO_VALUE;
	record->cpu =
		attr->cpu_at ? (int32_t)load_u32(record->bytes + attr->cpu_at, perf->swap) : -1;
	if (record->cpu < -1 || record->cpu >= LIMIT_CPUS) {
		error_format(err, "CPU %u is past the limit of %d", (uint32_t)record->cpu,
			     LIMIT_CPUS);
		/* It is damage only if the file has a CPU count or is unfinished. */
		err->is_final = !perf->trace->info.cpu_count && !perf->is_unfinished;
		return -1;
	}
	if (likely(time < (uint64_t)LIMIT_TIME))
		return 0;
	if (attr->pmu != PERF_TYPE_SOFTWARE || time < PERF_OFF_CPU_TIME)
		return error_set(err, "a sample with an impossible time");
	/* A sum of off-CPU time belongs to no moment and no CPU. */
	record->time = NO_VALUE;
	record->cpu = -1;
	return 0;
}

static bool is_of_interest(uint32_t type)
{
	switch (type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_DEFERRED_FRAMES:
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return true;
	default:
		return false;
	}
}

int perf_place(const struct perf_file *perf, struct perf_record *record, struct error *err)
{
	if (likely(record->type == PERF_RECORD_SAMPLE))
		return place_sample(perf, record, err);

	const uint8_t *end = record->bytes + record->size;
	uint32_t body_size = record->size - PERF_RECORD_HEADER_SIZE;

	record->attr = NULL;
	record->time = NO_VALUE;
	record->cpu = -1;
	if (!is_of_interest(record->type) || !perf->attrs.count)
		return 0;

	const struct perf_attr *attr = perf->attrs.items[0], *by_id = NULL;

	if (attr->id_back && attr->id_back <= body_size)
		by_id = map_get(&perf->attr_by_id, load_u64(end - attr->id_back, perf->swap));
	record->attr = attr = by_id ? by_id : attr;
	if (attr->trailer_size > body_size)
		return error_set(err, "a record of type %u and only %u bytes", record->type,
				 record->size);
	if (attr->time_back) {
		uint64_t time = load_u64(end - attr->time_back, perf->swap);

		record->time = time < (uint64_t)LIMIT_TIME ? (int64_t)time : 0;
	}
	/* The records that perf itself makes up have zeros for their time and CPU. */
	if (attr->cpu_back && record->time) {
		uint32_t cpu = load_u32(end - attr->cpu_back, perf->swap);

		record->cpu = cpu < LIMIT_CPUS ? (int32_t)cpu : -1;
	}
	return 0;
}

bool perf_decode_mmap(const struct perf_file *perf, const struct perf_record *record,
		      struct event_mmap *mmap)
{
	struct cursor cur = perf_record_body(perf, record, 0);

	cursor_u64(&cur); /* pid and tid */
	*mmap = (struct event_mmap){ .start = cursor_u64(&cur) };
	mmap->length = cursor_u64(&cur);
	mmap->file_offset = cursor_u64(&cur);
	if (record->type == PERF_RECORD_MMAP2) {
		const uint8_t *identity = cursor_bytes(&cur, 24 + 8);

		if (identity && (record->misc & PERF_MISC_BUILD_ID_IN_MMAP)) {
			mmap->build_id = identity + 4;
			mmap->build_id_size = MIN(identity[0], BUILD_ID_MAX);
		}
	}
	mmap->path = cursor_string(&cur);
	return !cur.failed;
}

static void read_counters(struct perf_file *perf, const struct perf_attr *attr, struct cursor *cur,
			  struct event *event)
{
	struct event_counters *counters = &perf->scratch.counters;
	struct counter_value *values = perf->scratch.values;
	uint64_t format = attr->read_format, first = cursor_u64(cur);
	bool group = format & PERF_FORMAT_GROUP;

	*counters = (struct event_counters){
		.values = values,
		.per_thread = perf_attr_has(attr, PERF_ATTR_INHERIT) && attr->tid_at,
		.enabled_ns = NO_VALUE,
		.running_ns = NO_VALUE,
	};
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		counters->enabled_ns = (int64_t)cursor_u64(cur);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		counters->running_ns = (int64_t)cursor_u64(cur);
	for (uint64_t i = 0; i < (group ? first : 1) && !cur->failed; i++) {
		uint64_t value = group ? cursor_u64(cur) : first, id;
		const struct perf_attr *member;

		if (format & PERF_FORMAT_ID) {
			id = cursor_u64(cur);
			member = map_get(&perf->attr_by_id, id);
		} else {
			/* Members follow their leader, and there is one counter for each CPU. */
			id = (uint64_t)(event->cpu + 1) << 32 | (attr->index + i);
			member = attr->index + i < perf->attrs.count
					 ? perf->attrs.items[attr->index + i]
					 : NULL;
		}
		if (format & PERF_READ_FORMAT_LOST)
			cursor_u64(cur);
		if (member && !cur->failed)
			values[counters->count++] =
				(struct counter_value){ member->type, id, value };
	}
	event->counters = counters;
}

static int join_deferred_frames(struct perf_file *perf, uint64_t cookie, struct event *event,
				struct error *err)
{
	struct event_stack *stack = &event->stack;
	struct cursor frames;

	/* Where attributes have no tid, neither have their records of frames. */
	if (deferred_chains_find(
		    perf, perf->attrs.items[event->origin]->tid_back ? (uint32_t)event->tid : 0,
		    cookie, &frames, err) < 0)
		return -1;
	while (cursor_left(&frames) && stack->depth < LIMIT_STACK_DEPTH) {
		uint64_t address = cursor_u64(&frames);

		if (address && address < (uint64_t)PERF_CONTEXT_MAX)
			perf->scratch.stack[stack->depth++] = address;
	}
	return 0;
}

/* A chain mixes addresses with markers that say whose the following addresses are. */
static int read_stack(struct perf_file *perf, struct cursor *cur, struct event *event,
		      struct error *err)
{
	uint64_t count = cursor_u64(cur), *addresses = perf->scratch.stack;
	const uint8_t *words = cursor_array(cur, count, 8);
	struct event_stack *stack = &event->stack;
	bool in_kernel = !event->in_user;

	if (!words || !perf->trace->options.stacks)
		return 0;
	stack->addresses = addresses;
	for (uint64_t i = 0; i < count; i++) {
		uint64_t word = load_u64(words + i * 8, perf->swap);

		if (word >= (uint64_t)PERF_CONTEXT_MAX) {
			if (word == PERF_CHAIN_USER_DEFERRED && i + 1 < count)
				return join_deferred_frames(
					perf, load_u64(words + i * 8 + 8, perf->swap), event, err);
			in_kernel = word != (uint64_t)PERF_CONTEXT_USER &&
				    word != (uint64_t)PERF_CONTEXT_GUEST_USER;
		} else if (word) {
			addresses[stack->depth++] = word;
			if (in_kernel)
				stack->kernel_depth = stack->depth;
		}
	}
	return 0;
}

/* A task's first sample tells its cgroup since its birth, or since the start. */
struct sighting {
	int64_t birth;
	uint64_t cgroup; /* 0 before the first sample */
};

static struct sighting *sighting_of(struct perf_file *perf, int32_t tid)
{
	struct sighting *sighting = map_get(&perf->sightings, (uint64_t)tid);

	if (!sighting) {
		sighting = arena_alloc(&perf->trace->arena, sizeof(*sighting));
		map_put(&perf->sightings, (uint64_t)tid, sighting);
	}
	return sighting;
}

static void note_cgroup(struct perf_file *perf, const struct perf_record *record,
			const struct event *event)
{
	uint32_t back = record->attr->cgroup_back;

	if (event->tid <= 0 || record->size < record->attr->fixed_size + back)
		return;

	struct sighting *sighting = sighting_of(perf, event->tid);
	uint64_t cgroup = load_u64(record->bytes + record->size - back, perf->swap);

	if (!cgroup || cgroup == sighting->cgroup)
		return;
	*array_push(&perf->trace->cgroup_moves) = (struct cgroup_move){
		.time = sighting->cgroup ? MAX(event->time, 0) : sighting->birth,
		.tid = event->tid,
		.path = map_get(&perf->cgroup_paths, cgroup),
	};
	sighting->cgroup = cgroup;
}

static int decode_sample(struct perf_file *perf, const struct perf_record *record,
			 struct event *event, struct error *err)
{
	const struct perf_attr *attr = record->attr;
	const uint8_t *bytes = record->bytes;
	uint32_t at = attr->fixed_size, mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	event->type = attr->type;
	event->origin = attr->index;
	event->in_user = mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_GUEST_USER;
	if (attr->ip_at)
		event->ip = load_u64(bytes + attr->ip_at, perf->swap);
	if (attr->tid_at) {
		event->pid = (int32_t)load_u32(bytes + attr->tid_at, perf->swap);
		event->tid = (int32_t)load_u32(bytes + attr->tid_at + 4, perf->swap);
	}
	if (attr->period_at)
		event->period = load_u64(bytes + attr->period_at, perf->swap);
	else if (!perf_attr_has(attr, PERF_ATTR_FREQ))
		event->period = attr->period;

	if (attr->sample_type & (PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN)) {
		struct cursor cur = cursor_over(bytes + at, record->size - at, 0, perf->swap);

		if (attr->sample_type & PERF_SAMPLE_READ)
			read_counters(perf, attr, &cur, event);
		if ((attr->sample_type & PERF_SAMPLE_CALLCHAIN) &&
		    read_stack(perf, &cur, event, err) < 0)
			return -1;
		if (cur.failed)
			return error_set(err, "a sample's counters or call chain run past its end");
		at += (uint32_t)cur.pos;
	}
	if (!(attr->sample_type & PERF_SAMPLE_RAW))
		return 1;
	if (unlikely(at + 4 > record->size ||
		     load_u32(bytes + at, perf->swap) > record->size - at - 4))
		return error_set(err, "a sample's payload runs past its end");
	event->payload = bytes + at + 4;
	event->payload_size = load_u32(bytes + at, perf->swap);

	/* The sample's own ids are in the recorder's pid namespace, and -1 for a dying task. */
	int64_t tid = field_integer(attr->type->common_pid, event);

	if (likely(tid == event->tid))
		return 1;
	if (event->tid > 0 && tid > 0) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds the number itself. */
		map_put(&perf->trace->host_tids, (uint64_t)event->tid, (void *)(intptr_t)tid);
		perf->trace->foreign_samples++;
	}
	if (tid != NO_VALUE) {
		event->tid = (int32_t)tid;
		event->pid = -1;
	} else if (!event->payload_size && attr->type->is_tracepoint) {
		return error_set(err, "a tracepoint's sample with an empty payload");
	}
	return 1;
}

static void decode_switch(const struct perf_file *perf, const struct perf_record *record,
			  struct cursor *cur, struct event *event)
{
	struct event_switch *change = &event->context_switch;
	const uint8_t *ids = record->bytes + record->size - record->attr->tid_back;

	*change = (struct event_switch){
		.out = record->misc & PERF_RECORD_MISC_SWITCH_OUT,
		.preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT,
		.other_tid = -1,
		.other_pid = -1,
	};
	if (record->type == PERF_RECORD_SWITCH_CPU_WIDE) {
		change->other_pid = (int32_t)cursor_u32(cur);
		change->other_tid = (int32_t)cursor_u32(cur);
	}
	if (record->attr->tid_back) {
		event->pid = (int32_t)load_u32(ids, perf->swap);
		event->tid = (int32_t)load_u32(ids + 4, perf->swap);
	}
}

int perf_decode(struct perf_file *perf, const struct perf_record *record, struct event *event,
		struct error *err)
{
	event_init(event, EVENT_SAMPLE, record->time, record->cpu);
	if (likely(record->type == PERF_RECORD_SAMPLE)) {
		int status = decode_sample(perf, record, event, err);

		if (unlikely(record->attr->cgroup_back) && status > 0)
			note_cgroup(perf, record, event);
		return status;
	}

	struct cursor cur = perf_record_body(perf, record, 0);

	switch (record->type) {
	case PERF_RECORD_COMM:
		event->kind = EVENT_COMM;
		event->pid = (int32_t)cursor_u32(&cur);
		event->tid = (int32_t)cursor_u32(&cur);
		event->comm = cursor_string(&cur);
		event->exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		event->kind = record->type == PERF_RECORD_FORK ? EVENT_FORK : EVENT_EXIT;
		event->pid = (int32_t)cursor_u32(&cur);
		cursor_u32(&cur);
		event->tid = (int32_t)cursor_u32(&cur);
		event->parent_tid = (int32_t)cursor_u32(&cur);
		if (event->kind == EVENT_FORK && perf->cgroup_paths.count)
			*sighting_of(perf, event->tid) =
				(struct sighting){ .birth = MAX(event->time, 0) };
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		event->kind = EVENT_SWITCH;
		decode_switch(perf, record, &cur, event);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		event->kind = EVENT_MMAP;
		event->pid = (int32_t)cursor_u32(&cur);
		event->tid = (int32_t)cursor_u32(&cur);
		event->mmap = &perf->scratch.mmap;
		cur.failed |= !perf_decode_mmap(perf, record, &perf->scratch.mmap);
		break;
	default:
		return 0; /* the first pass has dealt with losses and deferred frames */
	}
	if (cur.failed)
		return error_set(err, "a record of type %u runs past its end", record->type);
	return 1;
}

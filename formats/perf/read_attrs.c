/* Reads the attributes, which say what was recorded and how each event's records are laid out. */
#include <inttypes.h>

#include "formats/borrow.h"
#include "formats/perf/read.h"

#define ATTR_BYTES_USED 96
#define ATTR_SIZE_FIRST 64

/* A big-endian compiler fills each byte of a bitfield from the top. */
static uint64_t flags_from_bytes(const uint8_t *bytes, bool big_endian)
{
	uint64_t flags = 0;

	for (unsigned bit = 0; bit < 64; bit++)
		flags |= (uint64_t)(bytes[bit / 8] >> (big_endian ? 7 - bit % 8 : bit % 8) & 1)
			 << bit;
	return flags;
}

/* Gives the next word to a field, if the attribute has that field. */
static uint32_t take_word(const struct perf_attr *attr, uint64_t field, uint32_t *position)
{
	if (!(attr->sample_type & field))
		return 0;
	*position += 8;
	return *position - 8;
}

static void lay_out(struct perf_attr *attr)
{
	uint32_t at = PERF_RECORD_HEADER_SIZE, back = 8;
	uint32_t identifier = take_word(attr, PERF_SAMPLE_IDENTIFIER, &at);

	attr->ip_at = take_word(attr, PERF_SAMPLE_IP, &at);
	attr->tid_at = take_word(attr, PERF_SAMPLE_TID, &at);
	attr->time_at = take_word(attr, PERF_SAMPLE_TIME, &at);
	take_word(attr, PERF_SAMPLE_ADDR, &at);
	attr->id_at = take_word(attr, PERF_SAMPLE_ID, &at);
	take_word(attr, PERF_SAMPLE_STREAM_ID, &at);
	attr->cpu_at = take_word(attr, PERF_SAMPLE_CPU, &at);
	attr->period_at = take_word(attr, PERF_SAMPLE_PERIOD, &at);
	attr->fixed_size = at;
	/* Only the sizes of pages, and AUX data of any length, can follow a sample's cgroup. */
	if (attr->sample_type & PERF_SAMPLE_CGROUP_ID && !(attr->sample_type & PERF_SAMPLE_AUX))
		attr->cgroup_back = 8 + 8 * (uint32_t)__builtin_popcountll(attr->sample_type &
									   PERF_SAMPLE_PAGE_SIZES);
	if (identifier)
		attr->id_at = identifier;
	if (!perf_attr_has(attr, PERF_ATTR_SAMPLE_ID_ALL))
		return;

	identifier = take_word(attr, PERF_SAMPLE_IDENTIFIER, &back);
	attr->cpu_back = take_word(attr, PERF_SAMPLE_CPU, &back);
	take_word(attr, PERF_SAMPLE_STREAM_ID, &back);
	attr->id_back = take_word(attr, PERF_SAMPLE_ID, &back);
	attr->time_back = take_word(attr, PERF_SAMPLE_TIME, &back);
	attr->tid_back = take_word(attr, PERF_SAMPLE_TID, &back);
	attr->trailer_size = back - 8;
	if (identifier)
		attr->id_back = identifier;
}

struct perf_attr *perf_add_attr(struct perf_file *perf, struct cursor *cur, struct error *err)
{
	uint8_t bytes[ATTR_BYTES_USED] = { 0 };
	struct cursor peek = *cur;

	cursor_u32(&peek);

	uint32_t stated_size = cursor_u32(&peek), size = MAX(stated_size, ATTR_SIZE_FIRST);
	const uint8_t *stored = cursor_bytes(cur, size);

	if (!stored) {
		cursor_check(cur, "event attribute", err);
		return NULL;
	}
	if (perf->attrs.count >= LIMIT_EVENT_TYPES) {
		error_format_final(err, "more event types than the limit of %d", LIMIT_EVENT_TYPES);
		return NULL;
	}
	memcpy(bytes, stored, MIN(size, sizeof(bytes)));

	struct perf_attr *attr = arena_alloc(&perf->trace->arena, sizeof(*attr));

	*attr = (struct perf_attr){
		.index = (uint32_t)perf->attrs.count,
		.pmu = load_u32(bytes, perf->swap),
		.config = load_u64(bytes + 8, perf->swap),
		.period = load_u64(bytes + 16, perf->swap),
		.sample_type = load_u64(bytes + 24, perf->swap),
		.read_format = load_u64(bytes + 32, perf->swap),
		.flags = flags_from_bytes(bytes + 40, perf->swap != HOST_BIG_ENDIAN),
		.clock_id = (int32_t)load_u32(bytes + 92, perf->swap),
	};
	lay_out(attr);
	/* Every sample has its id where the first attribute does, and needs it if there are more.
	 */
	if (!attr->index) {
		perf->attr_cache[0].attr = attr;
		perf->id_at = attr->id_at;
	} else if (perf->id_at) {
		perf->id_mask = UINT64_MAX;
	}
	attr->usual_size = !perf->swap && attr->time_at && attr->cpu_at
				   ? MAX(attr->fixed_size, perf->id_at + 8)
				   : UINT32_MAX;
	perf->writes_backward |= perf_attr_has(attr, PERF_ATTR_WRITE_BACKWARD);
	perf->sample_types |= attr->sample_type;
	*array_push(&perf->attrs) = attr;
	return attr;
}

const struct perf_attr *perf_find_attr(const struct perf_file *perf, uint64_t id)
{
	return map_get(&perf->attr_by_id, id);
}

void perf_add_ids(struct perf_file *perf, struct perf_attr *attr, struct cursor *ids)
{
	while (cursor_left(ids) >= 8) {
		uint64_t id = cursor_u64(ids);

		map_put(&perf->attr_by_id, id, attr);
		if (id % PERF_ATTR_CACHE_SIZE == 0)
			continue; /* that slot is the first attribute's */
		perf->attr_cache[id % PERF_ATTR_CACHE_SIZE].id = id;
		perf->attr_cache[id % PERF_ATTR_CACHE_SIZE].attr = attr;
	}
}

/* Makes up a name, for files that do not name their events. */
static const char *name_from_config(const struct perf_attr *attr, struct arena *arena)
{
	static const char *const hardware[] = {
		"cycles",
		"instructions",
		"cache-references",
		"cache-misses",
		"branches",
		"branch-misses",
		"bus-cycles",
		"stalled-cycles-frontend",
		"stalled-cycles-backend",
		"ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy",
	};

	if (attr->pmu == PERF_TYPE_HARDWARE && attr->config < ARRAY_SIZE(hardware))
		return hardware[attr->config];
	if (attr->pmu == PERF_TYPE_SOFTWARE && attr->config < ARRAY_SIZE(software))
		return software[attr->config];
	return arena_printf(arena, "pmu%" PRIu32 "/config=0x%" PRIx64 "/", attr->pmu, attr->config);
}

static struct event_type *find_type(struct perf_file *perf, const struct perf_attr *attr,
				    struct error *err)
{
	struct type_table *type_table = &perf->trace->type_table;

	if (attr->pmu == PERF_TYPE_TRACEPOINT && attr->config <= UINT16_MAX) {
		struct event_type *type =
			type_table_tracepoint(type_table, (uint16_t)attr->config, err);

		if (type && !type->format_text && attr->name) {
			const char *colon = strchr(attr->name, ':');

			type->full_name = attr->name;
			type->name = colon ? colon + 1 : attr->name;
		}
		return type;
	}

	const char *name = attr->name ? attr->name : name_from_config(attr, &perf->trace->arena);
	struct event_type *type = type_table_add(type_table, NULL, name, err);

	if (type) {
		type->recorded = true;
		type->pmu = attr->pmu;
		type->config = attr->config;
	}
	return type;
}

static const char *clock_name(const struct perf_attr *attr)
{
	return perf_attr_has(attr, PERF_ATTR_USE_CLOCKID) ? perf_clock_name(attr->clock_id)
							  : "perf";
}

static bool has_plain_events(const struct perf_file *perf, const struct perf_attr *attr)
{
	const uint64_t varying =
		PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_CGROUP_ID;

	return attr->usual_size != UINT32_MAX && perf->id_at < attr->fixed_size &&
	       (attr->sample_type & varying) == PERF_SAMPLE_RAW && attr->ip_at && attr->tid_at &&
	       (attr->period_at || !perf_attr_has(attr, PERF_ATTR_FREQ)) &&
	       event_type_has_usual_tid(attr->type) && (attr->period_at || attr->period == 1) &&
	       !attr->type->has_message && !attr->type->is_unchecked;
}

static const char *list_unread_parts(const struct perf_file *perf)
{
	static const struct {
		uint64_t sample_types;
		const char *name;
	} parts[] = {
		{ PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR, "registers" },
		{ PERF_SAMPLE_STACK_USER, "stack dumps" },
		{ PERF_SAMPLE_BRANCH_STACK, "branch records" },
		{ PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR, "data addresses" },
		{ PERF_SAMPLE_AUX, "AUX data" },
	};
	const char *list = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (perf->sample_types & parts[i].sample_types)
			list = list ? arena_printf(&perf->trace->arena, "%s, %s", list,
						   parts[i].name)
				    : parts[i].name;
	return list;
}

int perf_bind_types(struct perf_file *perf, struct error *err)
{
	struct trace_info *info = &perf->trace->info;
	unsigned undescribed = 0;

	if (!perf->attrs.count)
		return error_set(err, "offset %" PRIu64 ": no event attributes", perf->data_offset);
	if (trace_borrow_formats(perf->trace, err) < 0)
		return -1;
	for (size_t i = 0; i < perf->attrs.count; i++) {
		struct perf_attr *attr = perf->attrs.items[i];

		attr->type = find_type(perf, attr, err);
		if (!attr->type)
			return -1;
		if (has_plain_events(perf, attr))
			attr->plain_layout =
				attr->ip_at | attr->cpu_at << 8 | attr->fixed_size << 16;
		undescribed += attr->type->is_tracepoint && !attr->type->format_text;
	}
	if (undescribed)
		trace_warn(
			perf->trace,
			"%s lacks the formats of %u of its tracepoints, so their fields cannot be "
			"read; --formats-from takes them from a tracefs folder or another trace "
			"of the same boot",
			perf->trace->input->name, undescribed);
	info->unread_parts = list_unread_parts(perf);
	info->clock_is_not_time = perf->untimed_samples && !perf->timed_samples;
	info->clock = info->clock_is_not_time ? "none" : clock_name(perf->attrs.items[0]);
	return 0;
}

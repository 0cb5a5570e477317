/* Reads the feature sections, and the records that stand for them in pipe mode. */
#include "formats/perf/read.h"
#include "formats/private.h"
#include "formats/statement.h"
#include "formats/tracing_data.h"

#define EVENT_UPDATE_NAME 2

/* Copies text that fills the next @size bytes or ends at a NUL. Gives NULL if it is cut short. */
static const char *take_text(struct perf_file *perf, struct cursor *cur, size_t size)
{
	const char *bytes = (const char *)cursor_bytes(cur, size);

	return bytes ? arena_copy(&perf->trace->arena, bytes, strnlen(bytes, size)) : NULL;
}

static int take_string(struct perf_file *perf, struct cursor *cur, const char **text,
		       struct error *err)
{
	*text = take_text(perf, cur, cursor_u32(cur));
	return cursor_check(cur, "text", err);
}

static int read_command_line(struct perf_file *perf, struct cursor *cur, struct error *err)
{
	SCOPED(buffer_free) struct buffer line = { 0 };
	const char *word;

	perf->arguments.count = 0;
	for (uint32_t count = cursor_u32(cur);
	     count && (word = take_text(perf, cur, cursor_u32(cur))); count--) {
		*array_push(&perf->arguments) = word;
		buffer_printf(&line, "%s%s", line.size ? " " : "", word);
	}
	perf->trace->info.command_line = arena_strdup(&perf->trace->arena, buffer_text(&line));
	return cursor_check(cur, "command line", err);
}

static int read_event_names(struct perf_file *perf, struct cursor *cur, struct error *err)
{
	uint32_t count = cursor_u32(cur), attr_size = cursor_u32(cur);

	for (uint32_t i = 0; i < count && !cur->failed; i++) {
		cursor_bytes(cur, attr_size);

		uint32_t id_count = cursor_u32(cur);
		const char *name = take_text(perf, cur, cursor_u32(cur));
		const uint8_t *ids = cursor_array(cur, id_count, 8);
		struct perf_attr *attr =
			ids && id_count ? map_get(&perf->attr_by_id, load_u64(ids, perf->swap))
					: NULL;

		if (!attr && i < perf->attrs.count)
			attr = perf->attrs.items[i];
		if (attr && name && *name)
			attr->name = name;
	}
	return cursor_check(cur, "event names", err);
}

static int read_build_id(struct perf_file *perf, uint16_t misc, struct cursor *cur,
			 struct error *err)
{
	struct trace_info *info = &perf->trace->info;
	struct binary_id binary = { .build_id.size = BUILD_ID_MAX };

	cursor_u32(cur); /* pid */

	const uint8_t *id = cursor_bytes(cur, 24);

	if (!id)
		return cursor_check(cur, "build id", err);
	binary.path = take_text(perf, cur, cursor_left(cur));
	memcpy(binary.build_id.bytes, id, BUILD_ID_MAX);
	if (misc & PERF_MISC_BUILD_ID_HAS_SIZE)
		binary.build_id.size = MIN(id[BUILD_ID_MAX], BUILD_ID_MAX);
	/* When perf found a vmlinux, the kernel goes by that file's name. */
	if ((misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
	    (!strcmp(binary.path, PERF_KERNEL_NAME) || strstr(binary.path, "vmlinux")))
		info->kernel_build_id = binary.build_id;
	*array_push(&info->binaries) = binary;
	return 0;
}

static int read_build_ids(struct perf_file *perf, struct cursor *cur, struct error *err)
{
	while (cursor_left(cur)) {
		cursor_u32(cur);

		uint16_t misc = cursor_u16(cur), size = cursor_u16(cur);
		struct cursor body = cursor_slice(cur, (uint16_t)(size - PERF_RECORD_HEADER_SIZE));

		if (read_build_id(perf, misc, &body, err) < 0)
			return -1;
	}
	return 0;
}

static int read_tracing_data(struct perf_file *perf, struct cursor *cur, struct error *err)
{
	struct cursor kallsyms;
	const char *version;

	if (tracing_data_read_start(perf->trace, cur, &version, err) < 0 ||
	    tracing_data_read_blocks(perf->trace, cur, &kallsyms, err) < 0)
		return -1;
	buffer_put(&perf->kallsyms, kallsyms.data, kallsyms.size);
	return strcmp(version, "0.5") ? tracing_data_read_comms(perf->trace, cur, err) : 0;
}

/* With -k, perf reads the wall clock and the events' clock together, as the recording starts. */
static int read_clock_data(struct perf_file *perf, struct cursor *cur, struct error *err)
{
	struct stated_machine *machine = &perf->trace->info.stated;
	uint32_t version = cursor_u32(cur);

	cursor_u32(cur); /* which clock the events use */

	uint64_t wall_ns = cursor_u64(cur), clock_ns = cursor_u64(cur);

	if (version != PERF_CLOCK_DATA_VERSION)
		return 0;
	if (!cur->failed && !machine->has_wall_clock && MAX(wall_ns, clock_ns) < LIMIT_TIME) {
		machine->has_wall_clock = true;
		machine->wall_clock_offset = (int64_t)wall_ns - (int64_t)clock_ns;
	}
	return cursor_check(cur, "clock data", err);
}

int perf_read_feature(struct perf_file *perf, uint64_t feature, struct cursor *body,
		      struct error *err)
{
	struct trace_info *info = &perf->trace->info;

	if (!cursor_left(body))
		return 0;
	switch (feature) {
	case PERF_FEATURE_TRACING_DATA:
		return read_tracing_data(perf, body, err);
	case PERF_FEATURE_BUILD_ID:
		return read_build_ids(perf, body, err);
	case PERF_FEATURE_HOSTNAME:
		return take_string(perf, body, &info->hostname, err);
	case PERF_FEATURE_OSRELEASE:
		return take_string(perf, body, &info->kernel, err);
	case PERF_FEATURE_VERSION:
		return take_string(perf, body, &info->recorder_version, err);
	case PERF_FEATURE_ARCH:
		return take_string(perf, body, &info->arch, err);
	case PERF_FEATURE_NRCPUS: {
		uint32_t available = cursor_u32(body), online = cursor_u32(body);

		if (MAX(available, online) > LIMIT_CPUS)
			return error_limit(err, "%u CPUs is past the limit of %d",
					   MAX(available, online), LIMIT_CPUS);
		/* Old versions wrote the two the other way round. */
		info->cpu_count = MAX(available, online);
		info->offline_cpu_count = online ? info->cpu_count - online : 0;
		return cursor_check(body, "CPU count", err);
	}
	case PERF_FEATURE_CMDLINE:
		return read_command_line(perf, body, err);
	case PERF_FEATURE_EVENT_DESC:
		return read_event_names(perf, body, err);
	case PERF_FEATURE_CLOCK_DATA:
		return read_clock_data(perf, body, err);
	case PERF_FEATURE_SIMPLEPERF_FACTS:
		perf_read_simpleperf_facts(perf, body);
		return 0;
	case PERF_FEATURE_KWORK_STATEMENT:
		return statement_read(perf->trace, body, err);
	case PERF_FEATURE_KWORK_KALLSYMS:
		buffer_put(&perf->packed_kallsyms, body->data + body->pos, cursor_left(body));
		return 0;
	default:
		return 0;
	}
}

int perf_read_feature_at(struct perf_file *perf, uint64_t feature, const struct file *file,
			 uint64_t offset, uint64_t size, struct error *err)
{
	SCOPED(buffer_free) struct buffer block = { 0 };

	if (file_read_block(file, offset, size, &block, err) < 0)
		return -1;

	struct cursor body = cursor_over(block.data, block.size, offset, perf->swap);

	return perf_read_feature(perf, feature, &body, err);
}

/* The kernel's own map is named after a symbol, and gives that symbol's address as its offset. */
static void read_kernel_map(struct perf_file *perf, const struct perf_record *record)
{
	struct trace_info *info = &perf->trace->info;
	size_t prefix = strlen(PERF_KERNEL_NAME);
	struct event_mmap map;

	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL ||
	    !perf_decode_mmap(perf, record, &map) ||
	    strncmp(map.path, PERF_KERNEL_NAME, prefix) != 0)
		return;
	info->kernel_anchor = arena_strdup(&perf->trace->arena, map.path + prefix);
	info->kernel_anchor_address = map.file_offset;
	if (map.build_id) {
		memcpy(info->kernel_build_id.bytes, map.build_id, map.build_id_size);
		info->kernel_build_id.size = map.build_id_size;
	}
}

static void read_cgroup(struct perf_file *perf, struct cursor *cur)
{
	uint64_t id = cursor_u64(cur);
	const char *path = cursor_string(cur);

	if (*path)
		map_put(&perf->cgroup_paths, id, arena_strdup(&perf->trace->arena, path));
}

int perf_read_metadata_record(struct perf_file *perf, const struct perf_record *record,
			      uint64_t offset, struct error *err)
{
	struct cursor cur = perf_record_body(perf, record, offset);
	struct perf_attr *attr;

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		read_kernel_map(perf, record);
		return 0;
	case PERF_RECORD_SWITCH:
		perf->is_per_task = true;
		return 0;
	case PERF_RECORD_CGROUP_PATH:
		read_cgroup(perf, &cur);
		return 0;
	case PERF_TOOL_ID_INDEX:
	case PERF_TOOL_THREAD_MAP:
	case PERF_TOOL_CPU_MAP:
		return perf_read_targets(perf, record->type, &cur, err);
	case PERF_TOOL_ATTR:
		attr = perf_add_attr(perf, &cur, err);
		if (attr)
			perf_add_ids(perf, attr, &cur);
		return attr ? 0 : -1;
	case PERF_TOOL_BUILD_ID:
		return read_build_id(perf, record->misc, &cur, err);
	case PERF_TOOL_EVENT_UPDATE:
		if (cursor_u64(&cur) != EVENT_UPDATE_NAME)
			return 0;
		attr = map_get(&perf->attr_by_id, cursor_u64(&cur));
		if (attr && !cur.failed)
			attr->name = take_text(perf, &cur, cursor_left(&cur));
		return 0;
	case PERF_TOOL_FEATURE:
		return perf_read_feature(perf, cursor_u64(&cur), &cur, err);
	default:
		return perf_read_simpleperf_record(perf, record->type, &cur, err);
	}
}

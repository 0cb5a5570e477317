/* Reads the records and features that Android's simpleperf has in place of perf's. */
#include <stdlib.h>

#include "formats/perf/read.h"

enum simpleperf_record {
	SIMPLEPERF_KERNEL_SYMBOLS = 32769,
	SIMPLEPERF_SPLIT = 32772,
	SIMPLEPERF_SPLIT_END = 32773,
	SIMPLEPERF_EVENT_IDS = 32774,
	SIMPLEPERF_TRACING_DATA = 32777,
};

static int read_ids(struct perf_file *perf, struct cursor *cur, struct error *err)
{
	for (uint64_t count = cursor_u64(cur); count && !cur->failed; count--) {
		uint64_t index = cursor_u64(cur);
		struct cursor id = cursor_slice(cur, 8);

		if (index < perf->attrs.count)
			perf_add_ids(perf, perf->attrs.items[index], &id);
	}
	return cursor_check(cur, "event ids", err);
}

static int read_whole_record(struct perf_file *perf, uint32_t type, struct cursor *cur,
			     struct error *err)
{
	if (type == SIMPLEPERF_EVENT_IDS)
		return read_ids(perf, cur, err);
	if (type != SIMPLEPERF_KERNEL_SYMBOLS && type != SIMPLEPERF_TRACING_DATA &&
	    type != PERF_TOOL_TRACING_DATA)
		return 0;

	struct cursor body = cursor_slice(cur, cursor_u32(cur));

	if (cursor_check(cur, "simpleperf record", err) < 0)
		return -1;
	if (type != SIMPLEPERF_KERNEL_SYMBOLS)
		return perf_read_feature(perf, PERF_FEATURE_TRACING_DATA, &body, err);
	buffer_put(&perf->kallsyms, body.data, body.size);
	return 0;
}

int perf_read_simpleperf_record(struct perf_file *perf, uint32_t type, struct cursor *body,
				struct error *err)
{
	struct buffer *joined = &perf->split_record;
	size_t size = cursor_left(body);

	/* A record of 64 KiB or more comes in pieces, the first of which starts with its header. */
	if (type == SIMPLEPERF_SPLIT) {
		buffer_put(joined, cursor_bytes(body, size), size);
		if (joined->size > LIMIT_SECTION_SIZE)
			return error_limit(err, "a record past the limit of %u bytes",
					   LIMIT_SECTION_SIZE);
		return 0;
	}
	if (type != SIMPLEPERF_SPLIT_END)
		return read_whole_record(perf, type, body, err);

	struct cursor whole = cursor_over(joined->data, joined->size, 0, perf->swap);

	type = cursor_u32(&whole);
	cursor_u32(&whole); /* its size */
	joined->size = 0;
	return read_whole_record(perf, type, &whole, err);
}

/* Each line is NAME,TYPE,CONFIG. */
static void name_events(struct perf_file *perf, char *lines)
{
	for (char *line; (line = strsep(&lines, "\n"));) {
		const char *name = strsep(&line, ","), *pmu = strsep(&line, ",");

		for (size_t i = 0; line && *name && i < perf->attrs.count; i++) {
			struct perf_attr *attr = perf->attrs.items[i];

			if (attr->pmu == strtoul(pmu, NULL, 10) &&
			    attr->config == strtoull(line, NULL, 10))
				attr->name = name;
		}
	}
}

void perf_read_simpleperf_facts(struct perf_file *perf, struct cursor *cur)
{
	while (cursor_left(cur)) {
		const char *key = cursor_string(cur), *value = cursor_string(cur);

		if (!strcmp(key, "system_wide_collection"))
			perf->is_per_task |= !strcmp(value, "false");
		else if (!strcmp(key, "event_type_info"))
			name_events(perf, arena_strdup(&perf->trace->arena, value));
	}
}

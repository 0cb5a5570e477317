/* A script's lines as a perf.data. */
#include <stdlib.h>
#include <time.h>

#include "base/limits.h"
#include "formats/perf/write_record.h"
#include "formats/private.h"
#include "tests/helper/mktrace.h"
#include "tests/helper/perf_file.h"

#define LARGEST_GROUP 64

/* One attribute of the file. */
struct perf_source {
	char name[160];
	struct perf_event_attr attr;
	uint32_t index;
	uint32_t group_size; /* of the group that it leads, or 0 */
};

static const struct {
	const char *name;
	uint32_t type, config;
} known_counters[] = {
	{ "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ "branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
	{ "task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK },
	{ "page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "dummy", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY },
};

static ARRAY(struct perf_source *) sources;
static struct perf_header header;
static struct buffer record;
static bool has_switches;

static void start(void)
{
	if (settings.compression == COMPRESSION_ZLIB)
		die("perf.data has no zlib compression");
	if (settings.pipe && settings.threads)
		die("--pipe and --threads exclude each other");
	header.abi = settings.abi;
	record = abi_buffer(&settings.abi);
}

static uint64_t counter_id(uint32_t source, uint32_t cpu)
{
	/* Like the kernel's, they differ in their low bits. */
	return (uint64_t)source * (LIMIT_CPUS + 521) + cpu + 1;
}

static struct perf_source *add_source(const char *name, uint32_t type, uint64_t config)
{
	struct perf_source *source = allocate(1, sizeof(*source));

	snprintf(source->name, sizeof(source->name), "%s", name);
	source->index = sources.count;
	source->attr = (struct perf_event_attr){
		.type = type,
		.config = config,
		.sample_period = 1,
		.sample_type = PERF_WRITTEN_SAMPLE_TYPE | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD |
			       (type == PERF_TYPE_TRACEPOINT ? PERF_SAMPLE_RAW : 0),
		.read_format = PERF_FORMAT_ID,
		.sample_id_all = 1,
		.write_backward = settings.overwrite,
	};
	*array_push(&sources) = source;
	return source;
}

static void enable(struct format *format)
{
	char name[sizeof(format->system) + sizeof(format->name)];

	if (format->source)
		return;
	snprintf(name, sizeof(name), "%s:%s", format->system, format->name);
	format->wanted = true;
	format->source = add_source(name, PERF_TYPE_TRACEPOINT, format->id);
}

/* Adds the attribute at its first use. NULL if the name is unknown. */
static struct perf_source *find_source(const char *name, struct format *format)
{
	if (format) {
		enable(format);
		return format->source;
	}
	for (size_t i = 0; i < sources.count; i++)
		if (!strcmp(sources.items[i]->name, name))
			return sources.items[i];
	for (size_t i = 0; i < ARRAY_SIZE(known_counters); i++)
		if (!strcmp(known_counters[i].name, name))
			return add_source(name, known_counters[i].type, known_counters[i].config);
	return NULL;
}

static void hold_made_up(void)
{
	hold_record(&record, (struct held_record){ .cpu = -1 });
}

static void comm(int32_t tid, int32_t tgid, bool tgid_given, const char *name)
{
	(void)tgid_given;
	perf_put_comm(&record, &(struct perf_origin){ .pid = tgid, .tid = tid }, name, false);
	hold_made_up();
}

static void declare_counter(struct words words)
{
	const char *name = take_next(words, "the counter's name")->value;
	struct perf_source *source = find_source(name, NULL);

	if (!source)
		source = add_source(name, PERF_TYPE_RAW, 0);
	source->attr.type = take_number(words, "type", source->attr.type);
	source->attr.config = take_number(words, "config", source->attr.config);

	const char *period = take_text(words, "period");

	if (period) {
		source->attr.sample_period = to_number(period);
		source->attr.sample_type &= ~(uint64_t)PERF_SAMPLE_PERIOD;
	}
}

static void declare_group(struct words words)
{
	char *names = take_next(words, "the list of events")->value;
	uint64_t format = PERF_FORMAT_ID | (take_flag(words, "single") ? 0 : PERF_FORMAT_GROUP);
	bool inherit = take_flag(words, "inherit");
	struct perf_source *leader = NULL;

	if (take_flag(words, "times"))
		format |= PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	if (take_flag(words, "lost"))
		format |= PERF_READ_FORMAT_LOST;
	do {
		const char *name = strsep(&names, ",");
		struct perf_source *source = find_source(name, find_format(name));

		if (!source)
			die("unknown event '%s'", name);
		if (leader)
			source->attr.sample_period = 0;
		else
			leader = source;
		if (source->index != leader->index + leader->group_size++ ||
		    leader->group_size > LARGEST_GROUP)
			die("declare a group before its events are used, and its counters in "
			    "order");
		source->attr.sample_type = leader->attr.sample_type | PERF_SAMPLE_READ;
		source->attr.read_format = format;
		source->attr.inherit = inherit;
	} while (names);
	if (leader->group_size > 1)
		perf_header_add_group(&header, leader->index, leader->group_size);
}

/* Turns hexadecimal digits into bytes in place, and gives their number. */
static uint32_t to_bytes(char *digits)
{
	size_t size = strlen(digits) / 2;

	if (digits[size * 2] || size > BUILD_ID_MAX)
		die("a build id is up to %d pairs of hexadecimal digits", BUILD_ID_MAX);
	for (size_t i = 0; i < size; i++)
		digits[i] = (char)to_number(
			(char[]){ '0', 'x', digits[2 * i], digits[2 * i + 1], '\0' });
	return size;
}

static struct event_mmap take_mapping(struct words words, const char *default_path)
{
	char *id = take_text(words, "build_id"), *path = take_text(words, "path");

	return (struct event_mmap){ .start = take_number(words, "start", 0),
				    .length = take_number(words, "length", 0),
				    .file_offset = take_number(words, "offset", 0),
				    .path = path ? path : default_path,
				    .build_id = (uint8_t *)id,
				    .build_id_size = id ? to_bytes(id) : 0 };
}

static void declare_kernel(struct words words)
{
	struct event_mmap map = take_mapping(words, "[kernel.kallsyms]_text");
	bool is_module = map.path[0] != '[' || !strstr(map.path, "kallsyms");

	if (!is_module && !map.file_offset)
		map.file_offset = map.start;
	perf_put_kernel_mmap(&record, &map);
	hold_made_up();
	if (map.build_id)
		perf_header_add_build_id(&header, is_module ? map.path : "[kernel.kallsyms]", true,
					 map.build_id, map.build_id_size);
}

static void declare_command(struct words words)
{
	struct buffer *body = perf_header_feature(&header, PERF_FEATURE_CMDLINE);

	buffer_put_unsigned(body, 4, words.count - 1);
	for (const char *word; (word = take_next_if_any(words));)
		perf_put_string(body, word);
}

/* Each word after the type is a list of numbers, as in u16=1,2, or text="BYTES". */
static void put_raw_record(struct words words)
{
	static number_list numbers;
	size_t start = perf_open_record(&record, to_number(take_next(words, "the type")->value), 0);

	for (struct word *word = words.items; word < words.items + words.count; word++) {
		if (word->taken || !word->key)
			continue;
		numbers.count = 0;
		if (!strcmp(word->key, "text"))
			buffer_put(&record, word->value, word->size);
		else
			to_numbers(word->value, &numbers);
		for (size_t i = 0; i < numbers.count; i++)
			buffer_put_unsigned(&record, to_number(word->key + 1) / 8,
					    numbers.items[i]);
		word->taken = true;
	}
	buffer_put_repeated(&record, 0, -record.size % 8);
	perf_close_record(&record, start);
	hold_made_up();
}

static bool directive(const char *name, struct words words)
{
	if (!strcmp(name, "round")) {
		if (!settings.threads && !settings.overwrite) {
			perf_put_round(&record);
			hold_made_up();
		}
	} else if (!strcmp(name, "command")) {
		declare_command(words);
	} else if (!strcmp(name, "record")) {
		put_raw_record(words);
	} else if (!strcmp(name, "counter")) {
		declare_counter(words);
	} else if (!strcmp(name, "group")) {
		declare_group(words);
	} else if (!strcmp(name, "kernel")) {
		declare_kernel(words);
	} else if (!strcmp(name, "build_id")) {
		const char *path = take_next(words, "the path")->value;
		char *id = take_next(words, "the build id")->value;

		perf_header_add_build_id(&header, path, false, (uint8_t *)id, to_bytes(id));
	} else if (!strcmp(name, "feature")) {
		struct buffer *body = perf_header_feature(
			&header, (uint8_t)to_number(take_next(words, "the id")->value));

		perf_put_string(body, take_next(words, "the text")->value);
	} else if (!strcmp(name, "option") || !strcmp(name, "instance")) {
		for (size_t i = 0; i < words.count; i++)
			words.items[i].taken = true;
	} else {
		return false;
	}
	return true;
}

static struct event_counters take_counters(const struct timed_line *line,
					   const struct perf_source *leader)
{
	static struct counter_value values[LARGEST_GROUP];
	static number_list totals;

	to_numbers(take_text(line->context, "values"), &totals);
	if (totals.count != leader->group_size)
		die("%s needs values= with %u totals", leader->name, leader->group_size);
	for (uint32_t i = 0; i < totals.count; i++)
		values[i] = (struct counter_value){ .id = counter_id(leader->index + i, line->cpu),
						    .value = totals.items[i] };
	return (struct event_counters){
		.values = values,
		.count = totals.count,
		.enabled_ns = (int64_t)take_number(line->context, "enabled", 0),
		.running_ns = (int64_t)take_number(line->context, "running", 0),
	};
}

static void put_sample(struct timed_line *line, struct perf_source *source,
		       struct perf_origin origin)
{
	static number_list user_stack;
	struct perf_written_sample sample = { .origin = origin };
	struct held_record about = { .attr = &source->attr, .cpu = (int32_t)line->cpu };
	const char *user_ip = take_text(line->context, "user_ip");

	sample.origin.id = counter_id(source->index, line->cpu);
	sample.in_user = user_ip;
	sample.ip = user_ip ? to_number(user_ip) : take_number(line->context, "ip", 0);
	sample.period = take_number(line->context, "period", 1);
	if (source->attr.sample_type & PERF_SAMPLE_READ)
		sample.counters = take_counters(line, source);
	sample.stack.kernel_depth = line->stack.count;
	to_numbers(take_text(line->context, "user_stack"), &user_stack);
	for (size_t i = 0; i < user_stack.count; i++)
		*array_push(&line->stack) = user_stack.items[i];
	sample.stack.addresses = line->stack.items;
	sample.stack.depth = line->stack.count;
	if (line->format) {
		sample.payload = line->payload.data;
		sample.payload_size = line->payload.size;
	}

	struct perf_event_attr with_chain = source->attr;

	with_chain.sample_type |= PERF_SAMPLE_CALLCHAIN;
	must(perf_put_sample(&record, &with_chain, &sample, &failure));
	if (sample.stack.depth)
		source->attr = with_chain;
	else if (with_chain.sample_type & PERF_SAMPLE_RAW)
		about.empty_chain_offset = record.size - roundup(sample.payload_size + 4, 8) - 8;
	else
		about.empty_chain_offset = record.size - 8;
	hold_record(&record, about);
}

static void put_switch(const struct perf_origin *origin, struct words fields, bool out)
{
	struct event_switch change = { .out = out, .preempted = take_flag(fields, "preempted") };

	change.other_tid = (int32_t)take_number(fields, "other", 0);
	change.other_pid = (int32_t)take_number(fields, "other_tgid", change.other_tid);
	perf_put_switch(&record, origin, &change);
	has_switches = true;
}

static bool put_side_band(const char *name, const struct perf_origin *origin, struct words fields)
{
	if (!strcmp(name, "lost")) {
		perf_put_lost(&record, origin, take_number(fields, "count", 1));
	} else if (!strcmp(name, "lost_samples")) {
		perf_put_lost_samples(&record, origin, take_number(fields, "count", 1));
	} else if (!strcmp(name, "throttle") || !strcmp(name, "unthrottle")) {
		perf_put_throttle(&record, origin, origin->id, *name == 't');
	} else if (!strcmp(name, "switch_out") || !strcmp(name, "switch_in")) {
		put_switch(origin, fields, !strcmp(name, "switch_out"));
	} else if (!strcmp(name, "comm")) {
		const char *text = take_next(fields, "the name")->value;

		perf_put_comm(&record, origin, text, take_flag(fields, "exec"));
	} else if (!strcmp(name, "fork") || !strcmp(name, "exit")) {
		int32_t parent = (int32_t)take_number(fields, "parent", 0);

		perf_put_task(&record, origin, *name == 'f' ? PERF_RECORD_FORK : PERF_RECORD_EXIT,
			      (int32_t)take_number(fields, "parent_tgid", parent), parent);
	} else if (!strcmp(name, "mmap")) {
		struct event_mmap map = take_mapping(fields, "//anon");

		perf_put_mmap(&record, origin, &map);
	} else {
		return false;
	}
	return true;
}

static bool timed(struct timed_line *line)
{
	struct perf_origin origin = { counter_id(0, line->cpu), line->time, line->tgid, line->tid,
				      line->cpu };
	struct perf_source *source = find_source(line->name, line->format);

	if (source)
		put_sample(line, source, origin);
	else if (put_side_band(line->name, &origin, line->fields))
		hold_record(&record, (struct held_record){ .cpu = (int32_t)line->cpu });
	else
		return false;
	return true;
}

static void set_clock(struct perf_event_attr *attr)
{
	static const char *const names[] = { [CLOCK_MONOTONIC] = "mono",
					     [CLOCK_MONOTONIC_RAW] = "mono_raw",
					     [CLOCK_BOOTTIME] = "boot",
					     [CLOCK_TAI] = "tai" };

	for (size_t i = 0; settings.clock && i < ARRAY_SIZE(names); i++) {
		if (names[i] && !strcmp(names[i], settings.clock)) {
			attr->use_clockid = 1;
			attr->clockid = (int32_t)i;
		}
	}
}

static void describe_sources(void)
{
	uint64_t *ids = allocate(settings.cpus, sizeof(*ids));

	if (!sources.count)
		find_source("dummy", NULL);
	for (size_t i = 0; i < sources.count; i++) {
		struct perf_source *source = sources.items[i];

		source->attr.context_switch = has_switches && !i;
		set_clock(&source->attr);
		for (uint32_t cpu = 0; cpu < settings.cpus; cpu++)
			ids[cpu] = counter_id(source->index, cpu);
		perf_header_add_event(&header, &source->attr, source->name, ids, settings.cpus);
	}
	free(ids);
}

static void default_string(enum perf_feature feature, const char *text)
{
	if (!header.features[feature].size)
		perf_put_string(perf_header_feature(&header, feature), text);
}

static void finish(struct tracing_metadata *meta)
{
	static const char *const machines[2][2] = { { "armv7l", "x86_64" }, { "ppc", "ppc64" } };

	settings.cpus = MAX(settings.cpus, 1);
	describe_sources();
	default_string(PERF_FEATURE_HOSTNAME, "test");
	default_string(PERF_FEATURE_OSRELEASE, "6.1.0-test");
	default_string(PERF_FEATURE_ARCH,
		       machines[settings.abi.big_endian][settings.abi.long_size == 8]);
	for (int i = 0; i < 2; i++)
		buffer_put_unsigned(perf_header_feature(&header, PERF_FEATURE_NRCPUS), 4,
				    settings.cpus);
	if (meta->formats.count)
		tracing_put_perf_data(perf_header_feature(&header, PERF_FEATURE_TRACING_DATA),
				      meta);
	if (meta->kallsyms.size)
		must(perf_header_set_kallsyms(&header, &meta->kallsyms, &failure));
	buffer_put(perf_header_feature(&header, PERF_FEATURE_KWORK_STATEMENT), statement.data,
		   statement.size);
	write_perf_file(&header);
	perf_header_free(&header);
}

const struct target perf_target = { start, comm, enable, directive, timed, finish };

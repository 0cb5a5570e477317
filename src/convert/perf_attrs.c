#include "config.h"

#include "convert/perf_attrs.h"

#include <stdlib.h>

#include "formats/perf/write_record.h"
#include "formats/private.h"

static void set_clock(struct perf_event_attr *attr, const char *clock)
{
	for (int32_t id = 0; clock && id <= CLOCK_TAI; id++) {
		if (perf_clock_name(id) && !strcmp(clock, perf_clock_name(id))) {
			attr->use_clockid = 1;
			attr->clockid = id;
		}
	}
}

static struct written_attr *add_attr(struct perf_attrs *attrs, const struct survey *survey,
				     const struct event_type *type)
{
	struct written_attr *written = array_push(&attrs->all);
	struct perf_event_attr *attr = &written->attr;
	bool is_first = attrs->all.count == 1;

	*array_push(&written->ids) = ++attrs->last_id;
	written->type = type;
	attr->type = !type		   ? PERF_TYPE_SOFTWARE
		     : type->is_tracepoint ? PERF_TYPE_TRACEPOINT
					   : type->pmu;
	attr->config = !type ? PERF_COUNT_SW_DUMMY : type->is_tracepoint ? type->id : type->config;
	attr->sample_period = 1;
	attr->sample_type = PERF_WRITTEN_SAMPLE_TYPE | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD;
	if (type && type->is_tracepoint)
		attr->sample_type |= PERF_SAMPLE_RAW;
	/* perf insists that all attributes agree on this. */
	attr->read_format = PERF_FORMAT_ID | (survey->counter_ids.count ? PERF_FORMAT_GROUP : 0);
	if (survey->has_counter_times)
		attr->read_format |=
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr->sample_id_all = 1;
	attr->comm = attr->task = attr->mmap = is_first;
	attr->context_switch = is_first && survey->switch_records;
	set_clock(attr, survey->trace->info.clock);
	return written;
}

/* A group's members follow their leader. Each counter that was opened keeps an id of its own. */
static void add_members(struct perf_attrs *attrs, const struct survey *survey,
			const struct sample_series *series)
{
	for (size_t i = 1; i < series->members.count; i++) {
		struct written_attr *member = add_attr(attrs, survey, series->members.items[i]);

		member->attr.sample_period = 0;
		member->attr.sample_type |= PERF_SAMPLE_READ;
		member->attr.inherit = series->counts_per_thread;
		if (series->has_stacks)
			member->attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	}
	if (series->members.count > 1)
		perf_header_add_group(&attrs->header, (uint32_t)series->attr,
				      (uint32_t)series->members.count);
	for (size_t i = 0; i < series->member_ids.count; i++) {
		const struct member_id *counter = &series->member_ids.items[i];

		*array_push(&attrs->all.items[series->attr + counter->member].ids) =
			++attrs->last_id;
		map_put(&attrs->new_ids, counter->id, (void *)(uintptr_t)attrs->last_id);
	}
}

static void add_series(struct perf_attrs *attrs, const struct survey *survey,
		       struct sample_series *series)
{
	struct written_attr *written = add_attr(attrs, survey, series->type);

	series->attr = attrs->all.count - 1;
	written->attr.sample_type &= ~(uint64_t)PERF_SAMPLE_RAW;
	written->attr.sample_type |= (series->has_payloads ? PERF_SAMPLE_RAW : 0) |
				     (series->has_stacks ? PERF_SAMPLE_CALLCHAIN : 0) |
				     (series->members.count ? PERF_SAMPLE_READ : 0);
	written->attr.inherit = series->counts_per_thread;
	add_members(attrs, survey, series);
}

static bool has_attr(const struct perf_attrs *attrs, const struct event_type *type)
{
	for (size_t i = 0; i < attrs->all.count; i++)
		if (attrs->all.items[i].type == type)
			return true;
	return false;
}

static void add_attrs(struct perf_attrs *attrs, struct conversion *conversion)
{
	const struct survey *survey = &conversion->survey;
	const struct type_table *type_table = &survey->trace->type_table;

	/* The input's order is kept, since reports list counters in it. */
	for (size_t type = 0; type < type_table->types.count; type++)
		for (size_t i = 0; i < survey->series.count; i++)
			if (survey->series.items[i]->type->index == type)
				add_series(attrs, survey, survey->series.items[i]);
	/* That an event was recorded and never happened is worth knowing too. */
	for (size_t i = 0; i < type_table->types.count; i++) {
		const struct event_type *type = type_table->types.items[i];

		if (type->recorded && cut_keeps_type(conversion->options, type) &&
		    !has_attr(attrs, type))
			add_attr(attrs, survey, type);
	}
	if (!attrs->all.count)
		add_attr(attrs, survey, NULL);
}

static void add_text(struct perf_header *header, enum perf_feature feature, const char *text)
{
	if (text)
		perf_put_string(perf_header_feature(header, feature), text);
}

static void add_machine(struct perf_header *header, const struct survey *survey)
{
	const struct trace_info *info = &survey->trace->info;
	const struct build_id *kernel = &info->kernel_build_id;
	struct buffer *cpus = perf_header_feature(header, PERF_FEATURE_NRCPUS);

	/* Readers tell the size of a long by where this bit lies, so it must be there. */
	add_text(header, PERF_FEATURE_HOSTNAME, info->hostname ? info->hostname : "unknown");
	add_text(header, PERF_FEATURE_OSRELEASE, info->kernel);
	add_text(header, PERF_FEATURE_ARCH, info->arch);
	add_text(header, PERF_FEATURE_VERSION, "kwork-analyze " PACKAGE_VERSION);
	if (survey->cpu_count) {
		buffer_put_unsigned(cpus, 4, survey->cpu_count);
		buffer_put_unsigned(cpus, 4, survey->cpu_count - info->offline_cpu_count);
	}
	if (info->command_line) {
		buffer_put_unsigned(perf_header_feature(header, PERF_FEATURE_CMDLINE), 4, 1);
		add_text(header, PERF_FEATURE_CMDLINE, info->command_line);
	}
	buffer_put(perf_header_feature(header, PERF_FEATURE_KWORK_STATEMENT),
		   survey->statement.data, survey->statement.size);
	if (kernel->size)
		perf_header_add_build_id(header, PERF_KERNEL_NAME, true, kernel->bytes,
					 kernel->size);
	for (size_t i = 0; i < info->binaries.count; i++) {
		const struct binary_id *binary = &info->binaries.items[i];
		bool is_module = strstr(binary->path, ".ko");

		if (strcmp(binary->path, PERF_KERNEL_NAME) != 0 &&
		    (is_module || survey->has_user_addresses))
			perf_header_add_build_id(header, binary->path, is_module,
						 binary->build_id.bytes, binary->build_id.size);
	}
}

static void add_tracing_data(struct perf_header *header, const struct conversion *conversion)
{
	SCOPED(tracing_metadata_free) struct tracing_metadata meta = { .abi = conversion->abi };

	metadata_fill(conversion, &meta);
	if (meta.formats.count)
		tracing_put_perf_data(perf_header_feature(header, PERF_FEATURE_TRACING_DATA),
				      &meta);
}

void perf_attrs_build(struct perf_attrs *attrs, struct conversion *conversion)
{
	struct perf_header *header = &attrs->header;

	header->abi = conversion->abi;
	add_attrs(attrs, conversion);
	for (size_t i = 0; i < attrs->all.count; i++) {
		const struct written_attr *written = &attrs->all.items[i];

		perf_header_add_event(header, &written->attr,
				      written->type ? written->type->full_name : "dummy",
				      written->ids.items, written->ids.count);
	}
	add_machine(header, &conversion->survey);
	if (conversion->options->compression != COMPRESSION_NONE)
		perf_header_set_compressed(header, conversion->options->level,
					   2 * PERF_LARGEST_BATCH);
	add_tracing_data(header, conversion);
}

void perf_attrs_free(struct perf_attrs *attrs)
{
	for (size_t i = 0; i < attrs->all.count; i++)
		free(attrs->all.items[i].ids.items);
	free(attrs->all.items);
	map_free(&attrs->new_ids);
	perf_header_free(&attrs->header);
}

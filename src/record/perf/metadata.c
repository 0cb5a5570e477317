#include "config.h"

#include "record/perf/metadata.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "formats/perf/write_header.h"
#include "record/perf/marker_samples.h"

static struct perf_header native_header(void)
{
	return (struct perf_header){
		.abi = { HOST_BIG_ENDIAN, sizeof(long), (uint32_t)sysconf(_SC_PAGESIZE) },
	};
}

static void add_event(struct perf_header *header, const struct opened_event *event)
{
	SCOPED(scoped_free) uint64_t *ids = allocate(event->counters.count, sizeof(*ids));

	for (size_t i = 0; i < event->counters.count; i++)
		ids[i] = event->counters.items[i].id;
	if (event->planned->group_size > 1 && !event->is_counted)
		perf_header_add_group(header, header->events.count, event->planned->group_size);
	perf_header_add_event(header, &event->attr, event->planned->name, ids,
			      event->counters.count);
}

static int add_tracing_data(struct perf_header *header, const struct event_set *set,
			    struct error *err)
{
	const struct plan *plan = set->recording->plan;
	SCOPED(tracing_metadata_free) struct tracing_metadata meta = { .abi = header->abi };

	if (plan_add_formats(plan, &meta, err) < 0 || marker_add_event(header, &meta, set, err) < 0)
		return -1;
	if (!meta.formats.count)
		return 0;
	if (tracepoints_add_headers(&plan->tracepoints, plan->tracepoints.folder, &meta, err) < 0)
		return -1;
	tracing_put_perf_data(perf_header_feature(header, PERF_FEATURE_TRACING_DATA), &meta);
	return 0;
}

static int add_cpu_counts(struct perf_header *header, const struct event_set *set,
			  struct error *err)
{
	struct buffer *body = perf_header_feature(header, PERF_FEATURE_NRCPUS);
	struct cpu_list online;

	if (system_cpus(set->recording->options->sysfs, "online", &online, err) < 0)
		return -1;
	buffer_put_unsigned(body, 4, MAX(set->cpus.highest, online.highest) + 1);
	buffer_put_unsigned(body, 4, cpu_list_count(&online));
	return 0;
}

static int add_machine(struct perf_header *header, const struct event_set *set, struct error *err)
{
	const struct build_id id = build_id_from_sysfs(set->recording->options->sysfs);
	struct utsname name;

	uname(&name);
	perf_put_string(perf_header_feature(header, PERF_FEATURE_HOSTNAME), name.nodename);
	perf_put_string(perf_header_feature(header, PERF_FEATURE_OSRELEASE), name.release);
	perf_put_string(perf_header_feature(header, PERF_FEATURE_ARCH), name.machine);
	if (id.size)
		perf_header_add_build_id(header, "[kernel.kallsyms]", true, id.bytes, id.size);
	return add_cpu_counts(header, set, err);
}

static void add_recorder(struct perf_header *header, const struct options *options, clockid_t clock)
{
	struct buffer *words = perf_header_feature(header, PERF_FEATURE_CMDLINE);
	struct buffer *times = perf_header_feature(header, PERF_FEATURE_CLOCK_DATA);
	size_t count = 0;

	perf_put_string(perf_header_feature(header, PERF_FEATURE_VERSION),
			"kwork-record " PACKAGE_VERSION);
	while (options->argv[count])
		count++;
	buffer_put_unsigned(words, 4, count);
	for (size_t i = 0; i < count; i++)
		perf_put_string(words, options->argv[i]);
	buffer_put_unsigned(times, 4, PERF_CLOCK_DATA_VERSION);
	buffer_put_unsigned(times, 4, clock);
	buffer_put_unsigned(times, 8, clock_ns(CLOCK_REALTIME));
	buffer_put_unsigned(times, 8, clock_ns(clock));
	if (options->compression == COMPRESSION_ZSTD)
		perf_header_set_compressed(header, options->level, LARGEST_PERF_CHUNK);
}

static void add_pmus(struct perf_header *header, const struct pmu_list *list)
{
	struct buffer *body = perf_header_feature(header, PERF_FEATURE_PMU_MAPPINGS);

	if (list->pmus.count)
		buffer_put_unsigned(body, 4, list->pmus.count);
	for (size_t i = 0; i < list->pmus.count; i++) {
		buffer_put_unsigned(body, 4, list->pmus.items[i].type);
		perf_put_string(body, list->pmus.items[i].name);
	}
}

static int journal_header(struct journal_writer *journal, struct perf_header *header,
			  struct error *err)
{
	SCOPED(buffer_free) struct buffer body = { 0 };
	int status = 0;

	for (size_t i = 0; i < header->events.count && status == 0; i++) {
		struct perf_header_event *event = &header->events.items[i];

		body.size = 0;
		buffer_put(&body, event->attr, sizeof(event->attr));
		buffer_put_string(&body, buffer_text(&event->name));
		buffer_put(&body, event->ids.data, event->ids.size);
		status = journal_add_buffer(journal, JOURNAL_PERF_EVENT, 0, &body, err);
	}
	for (unsigned i = 0; i < PERF_FEATURE_BITS && status == 0; i++)
		if (header->features[i].size)
			status = journal_add_buffer(journal, JOURNAL_PERF_FEATURE, i,
						    &header->features[i], err);
	return status;
}

int perf_journal_begin(struct recording *recording, const struct event_set *set, struct error *err)
{
	const struct options *options = recording->options;
	SCOPED(perf_header_free) struct perf_header header = native_header();

	journal_begin(recording->journal, &(struct journal_header){ JOURNAL_OF_PERF, header.abi,
								    options->compression });
	for (size_t i = 0; i < set->events.count; i++)
		add_event(&header, &set->events.items[i]);
	add_recorder(&header, options, set->clock);
	add_pmus(&header, &recording->plan->pmus);
	if (add_tracing_data(&header, set, err) < 0 || add_machine(&header, set, err) < 0)
		return -1;
	return journal_header(recording->journal, &header, err);
}

int perf_journal_new_counters(struct recording *recording, const struct event_set *set,
			      struct error *err)
{
	SCOPED(perf_header_free) struct perf_header header = native_header();

	if (add_cpu_counts(&header, set, err) < 0)
		return -1;
	for (uint32_t i = 0; i < set->events.count; i++) {
		const struct opened_event *event = &set->events.items[i];

		for (size_t j = event->first_new; j < event->counters.count; j++)
			if (journal_add(recording->journal, JOURNAL_PERF_IDS, i,
					&event->counters.items[j].id, sizeof(uint64_t), err) < 0)
				return -1;
	}
	return journal_header(recording->journal, &header, err);
}

int perf_journal_symbols(struct recording *recording, const struct buffer *kallsyms,
			 struct error *err)
{
	SCOPED(perf_header_free) struct perf_header header = native_header();

	if (kallsyms->size && perf_header_set_kallsyms(&header, kallsyms, err) < 0)
		return -1;
	return journal_header(recording->journal, &header, err);
}

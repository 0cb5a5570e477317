#include "config.h"

#include "record/perf/metadata.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "record/perf/build_id.h"

#define CLOCK_DATA_VERSION 1

static struct perf_header native_header(void)
{
	return (struct perf_header){
		.abi = { HOST_BIG_ENDIAN, sizeof(long), (uint32_t)sysconf(_SC_PAGESIZE) },
	};
}

static int add_event(struct perf_header *header, const struct opened_event *event,
		     struct error *err)
{
	uint64_t *ids = calloc(event->counters.count + 1, sizeof(*ids));

	if (!ids)
		return error_no_memory(err);
	for (size_t i = 0; i < event->counters.count; i++)
		ids[i] = event->counters.items[i].id;
	if (event->planned->group_size > 1 && !event->is_counted)
		perf_header_add_group(header, header->events.count, event->planned->group_size);
	perf_header_add_event(header, &event->attr, event->planned->name, ids,
			      event->counters.count);
	free(ids);
	return 0;
}

static int add_tracing_data(struct perf_header *header, const struct plan *plan, struct error *err)
{
	struct tracing_metadata meta = { .abi = header->abi };
	int status = plan_add_formats(plan, &meta, err);

	if (status == 0 && meta.formats.count) {
		status = tracepoints_add_headers(&plan->tracepoints, plan->tracepoints.folder,
						 &meta, err);
		tracing_put_perf_data(perf_header_feature(header, PERF_FEATURE_TRACING_DATA),
				      &meta);
	}
	tracing_metadata_free(&meta);
	return status;
}

static void add_cpu_counts(struct perf_header *header, const struct cpu_list *known,
			   const struct cpu_list *online)
{
	struct buffer *body = perf_header_feature(header, PERF_FEATURE_NRCPUS);

	buffer_put_unsigned(body, 4, MAX(known->highest, online->highest) + 1);
	buffer_put_unsigned(body, 4, cpu_list_count(online));
}

static int add_machine(struct perf_header *header, const struct event_set *set, struct error *err)
{
	const char *sysfs = set->recording->options->sysfs;
	uint8_t id[PERF_BUILD_ID_SIZE];
	size_t id_size = build_id_of_kernel(sysfs, id);
	struct cpu_list online;
	struct utsname name;

	if (uname(&name) < 0)
		return error_errno(err, "uname");
	if (system_cpus(sysfs, "online", &online, err) < 0)
		return -1;
	perf_put_string(perf_header_feature(header, PERF_FEATURE_HOSTNAME), name.nodename);
	perf_put_string(perf_header_feature(header, PERF_FEATURE_OSRELEASE), name.release);
	perf_put_string(perf_header_feature(header, PERF_FEATURE_ARCH), name.machine);
	add_cpu_counts(header, &set->cpus, &online);
	if (id_size)
		perf_header_add_build_id(header, "[kernel.kallsyms]", true, id, id_size);
	return 0;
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
	buffer_put_unsigned(times, 4, CLOCK_DATA_VERSION);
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
	struct buffer body = { 0 };
	int status = 0;

	for (size_t i = 0; i < header->events.count && status == 0; i++) {
		struct perf_header_event *event = &header->events.items[i];

		body.size = 0;
		buffer_put(&body, event->attr, sizeof(event->attr));
		buffer_printf(&body, "%s%c", buffer_text(&event->name), '\0');
		buffer_put(&body, event->ids.data, event->ids.size);
		body.failed |= event->name.failed || event->ids.failed;
		status = journal_add_buffer(journal, JOURNAL_PERF_EVENT, 0, &body, err);
	}
	for (unsigned i = 0; i < PERF_FEATURE_BITS && status == 0; i++)
		if (header->features[i].size || header->features[i].failed)
			status = journal_add_buffer(journal, JOURNAL_PERF_FEATURE, i,
						    &header->features[i], err);
	buffer_free(&body);
	return status;
}

int perf_journal_begin(struct recording *recording, const struct event_set *set, struct error *err)
{
	const struct options *options = recording->options;
	struct perf_header header = native_header();
	int status = 0;

	journal_begin(recording->journal, &(struct journal_header){ JOURNAL_OF_PERF, header.abi,
								    options->compression });
	for (size_t i = 0; i < set->events.count && status == 0; i++)
		status = add_event(&header, &set->events.items[i], err);
	add_recorder(&header, options, set->clock);
	add_pmus(&header, &recording->plan->pmus);
	if (status < 0 || add_tracing_data(&header, recording->plan, err) < 0 ||
	    add_machine(&header, set, err) < 0 ||
	    journal_header(recording->journal, &header, err) < 0)
		status = -1;
	perf_header_free(&header);
	return status;
}

static int journal_new_ids(struct journal_writer *journal, const struct opened_event *event,
			   uint32_t place, struct error *err)
{
	for (size_t i = event->first_new; i < event->counters.count; i++)
		if (journal_add(journal, JOURNAL_PERF_IDS, place, &event->counters.items[i].id,
				sizeof(uint64_t), err) < 0)
			return -1;
	return 0;
}

int perf_journal_new_counters(struct recording *recording, const struct event_set *set,
			      struct error *err)
{
	struct perf_header header = native_header();
	struct cpu_list online;
	int status = system_cpus(recording->options->sysfs, "online", &online, err);

	for (uint32_t i = 0; i < set->events.count && status == 0; i++)
		status = journal_new_ids(recording->journal, &set->events.items[i], i, err);
	if (status == 0) {
		add_cpu_counts(&header, &set->cpus, &online);
		status = journal_header(recording->journal, &header, err);
	}
	perf_header_free(&header);
	return status;
}

int perf_journal_symbols(struct recording *recording, const struct buffer *kallsyms,
			 struct error *err)
{
	struct perf_header header = native_header();
	int status = kallsyms->size ? perf_header_set_kallsyms(&header, kallsyms, err) : 0;

	if (status == 0)
		status = journal_header(recording->journal, &header, err);
	perf_header_free(&header);
	return status;
}

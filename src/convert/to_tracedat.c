/* The second reading writes a trace.dat. */
#include "config.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "convert/conversion.h"
#include "formats/private.h"
#include "formats/tracedat/read_clock.h"
#include "formats/tracedat/write.h"

#define FLAGS_OFFSET 2
#define COMMON_FIELDS_SIZE 8
/* Each CPU of each instance takes memory, whether or not it has events. */
#define MOST_BUFFERS (1U << 20)

/* The latest gap of one CPU in one instance. */
struct buffer_gap {
	int64_t start, end;
	bool is_marked; /* no event has followed its mark */
};

struct tracedat_job {
	struct conversion *conversion;
	const struct trace_info *info;
	struct tracedat_writer *writer;
	ARRAY(int) instances;	 /* the writer's, by the trace's own or by series.repeat */
	struct buffer_gap *gaps; /* by instance, then CPU */
	uint32_t cpu_count;
	uint16_t kernel_stack_id, user_stack_id; /* 0 unless stack events are made here */
	struct buffer payload;
	uint64_t readings, homeless;
};

/* Times are in nanoseconds by now, so the output must not name a clock that readers would scale. */
static const char *written_clock(const char *clock, bool is_time)
{
	if (!clock || (is_time && clock_tick_ns(clock, &(struct time_correction){ 0 }) != 1))
		return "local";
	return clock;
}

static void add_instance(struct tracedat_job *job, const char *name, const char *clock)
{
	*array_push(&job->instances) = tracedat_writer_instance(job->writer, name, clock);
}

/* A tracepoint that perf recorded twice goes to a second instance, as ftrace would have it. */
static void add_instances(struct tracedat_job *job, const char *clock)
{
	const struct survey *survey = &job->conversion->survey;
	char name[32];

	for (size_t i = 0; i < job->info->buffers.count; i++) {
		const struct trace_buffer *buffer = &job->info->buffers.items[i];

		add_instance(job, buffer->name, written_clock(buffer->clock, buffer->is_time));
	}
	if (job->instances.count)
		return;
	add_instance(job, "", clock);
	for (size_t i = 0; i < survey->series.count; i++) {
		snprintf(name, sizeof(name), "repeat%zu", job->instances.count);
		if (survey->series.items[i]->repeat == job->instances.count)
			add_instance(job, name, clock);
	}
}

static int start_writer(struct tracedat_job *job, struct error *err)
{
	const struct convert_options *options = job->conversion->options;
	const struct trace_info *info = job->info;
	struct tracedat_settings settings = {
		.abi = job->conversion->abi,
		.version = options->file_version,
		.compression = options->compression,
		.level = options->level,
		.cpus = job->cpu_count,
		.clock = written_clock(info->clock, !info->clock_is_not_time),
	};

	for (size_t i = 0; i < info->buffers.count; i++)
		if (!info->buffers.items[i].name[0] && info->buffers.items[i].clock)
			settings.clock = written_clock(info->buffers.items[i].clock,
						       info->buffers.items[i].is_time);
	job->writer = tracedat_writer_new(&settings, err);
	if (!job->writer)
		return -1;
	add_instances(job, settings.clock);
	if (job->instances.count > LIMIT_INSTANCES ||
	    job->instances.count > MOST_BUFFERS / job->cpu_count)
		return error_limit(err,
				   "%zu instances of %" PRIu32
				   " CPUs are past the limit of %d instances and %u buffers in all",
				   job->instances.count, job->cpu_count, LIMIT_INSTANCES,
				   MOST_BUFFERS);
	job->gaps = allocate(job->instances.count * job->cpu_count, sizeof(*job->gaps));
	return 0;
}

/* Gives the first number after @id that no recorded tracepoint has. */
static uint16_t free_id(const struct type_table *type_table, uint16_t id)
{
	do
		id++;
	while (id < UINT16_MAX && id < type_table->by_id.count && type_table->by_id.items[id] &&
	       type_table->by_id.items[id]->recorded);
	return id;
}

static void choose_stack_ids(struct tracedat_job *job)
{
	const struct survey *survey = &job->conversion->survey;

	if (!survey->deepest_stack ||
	    (job->info->buffers.count && cut_keeps_stack_events(job->conversion->options)))
		return;
	job->kernel_stack_id = free_id(&survey->trace->type_table, 0);
	job->user_stack_id = free_id(&survey->trace->type_table, job->kernel_stack_id);
}

static int add_stack(struct tracedat_job *job, int instance, const struct event *event,
		     bool of_user, struct error *err)
{
	const struct event_stack *stack = &event->stack;
	struct buffer *payload = &job->payload;

	if (of_user ? stack->depth == stack->kernel_depth : !stack->kernel_depth)
		return 0;
	payload->size = 0;
	tracing_put_stack(payload, &job->conversion->abi,
			  of_user ? job->user_stack_id : job->kernel_stack_id, of_user, event,
			  event->payload[FLAGS_OFFSET]);
	return tracedat_writer_add_event(job->writer, instance, event->cpu, event->time,
					 payload->data, payload->size, err);
}

static int add_sample(struct tracedat_job *job, const struct event *event, struct error *err)
{
	const struct sample_series *series = survey_series(&job->conversion->survey, event, err);

	if (!series)
		return -1;
	if (!event->type->is_tracepoint)
		return 0;
	if ((uint32_t)event->cpu >= job->cpu_count || event->payload_size < COMMON_FIELDS_SIZE) {
		job->homeless++;
		return 0;
	}

	size_t place = job->info->buffers.count ? event->origin : series->repeat;
	struct buffer_gap *gap = &job->gaps[place * job->cpu_count + event->cpu];
	int instance = job->instances.items[place];

	/* A mark reaches only to the next event, so a gap with events inside needs one for each. */
	if (unlikely(!gap->is_marked && gap->start < gap->end) &&
	    tracedat_writer_add_loss(job->writer, instance, event->cpu, event->time, NO_VALUE,
				     err) < 0)
		return -1;
	if (event->time >= gap->end)
		gap->start = gap->end;
	gap->is_marked = false;
	job->readings += event->counters != NULL;
	job->conversion->result->events++;
	symbols_note_sample(job->conversion, event);
	if (tracedat_writer_add_event(job->writer, instance, event->cpu, event->time,
				      event->payload, event->payload_size, err) < 0)
		return -1;
	if (job->kernel_stack_id && (add_stack(job, instance, event, false, err) < 0 ||
				     add_stack(job, instance, event, true, err) < 0))
		return -1;
	return 0;
}

/* A gap of no CPU in particular is marked on each, and counted once. */
static int add_gap(struct tracedat_job *job, const struct event *event, struct error *err)
{
	const struct selection *selection = &job->conversion->options->selection;
	size_t place = job->info->buffers.count ? event->origin : 0;
	uint32_t end = event->cpu < 0 ? job->cpu_count : MIN(job->cpu_count, event->cpu + 1U);
	int64_t count = event->gap.count;

	/* Throttling pauses only samples that are not carried over. */
	if (event->gap.cause == GAP_THROTTLED)
		return 0;
	job->conversion->result->gaps++;
	for (uint32_t cpu = MAX(event->cpu, 0); cpu < end; cpu++) {
		struct buffer_gap *gap = &job->gaps[place * job->cpu_count + cpu];

		if (!selection_has_cpu(selection, cpu))
			continue;
		*gap = (struct buffer_gap){ event->time, MAX(gap->end, event->gap.end), true };
		if (tracedat_writer_add_loss(job->writer, job->instances.items[place], cpu,
					     event->time, count, err) < 0)
			return -1;
		count = count == NO_VALUE ? NO_VALUE : 0;
	}
	return 0;
}

static int add_events(struct tracedat_job *job, struct error *err)
{
	SCOPED(cut_close) struct cut cut = { 0 };
	const struct event *event = &cut.event;
	int status;

	if (cut_open(&cut, job->conversion->input, job->conversion->options, 1, err) < 0)
		return -1;
	while ((status = cut_next(&cut, err)) > 0) {
		if (cut.is_kept && event->kind == EVENT_SAMPLE && add_sample(job, event, err) < 0)
			return -1;
		if (cut.is_kept && event->kind == EVENT_GAP && add_gap(job, event, err) < 0)
			return -1;
	}
	return status;
}

static int add_metadata(struct tracedat_job *job, struct error *err)
{
	SCOPED(tracing_metadata_free)
	struct tracing_metadata meta = { .abi = job->conversion->abi };
	SCOPED(buffer_free) struct buffer kernel = { 0 }, user = { 0 };

	symbols_put(job->conversion, &meta.kallsyms);
	metadata_fill(job->conversion, &meta);
	if (job->kernel_stack_id) {
		tracing_put_stack_format(&kernel, &meta.abi, job->kernel_stack_id, false);
		tracing_put_stack_format(&user, &meta.abi, job->user_stack_id, true);
		tracing_add_format(&meta, "ftrace", kernel.data, kernel.size);
		tracing_add_format(&meta, "ftrace", user.data, user.size);
	}
	return tracedat_writer_set_metadata(job->writer, &meta, err);
}

/* Adds @text with its NUL, unless it is empty, and empties it. */
static void add_option(struct tracedat_job *job, uint16_t id, struct buffer *text)
{
	if (text->size)
		tracedat_writer_add_option(job->writer, id, buffer_text(text), text->size + 1);
	text->size = 0;
}

static void add_options(struct tracedat_job *job)
{
	const struct task_set *tasks = &job->conversion->survey.model->tasks;
	const struct trace_info *info = job->info;
	struct buffer *text = &job->payload;

	text->size = 0;
	if (info->hostname && info->kernel && info->arch)
		buffer_printf(text, "Linux %s %s %s", info->hostname, info->kernel, info->arch);
	add_option(job, TRACEDAT_OPTION_UNAME, text);
	buffer_put_text(text, "kwork-analyze " PACKAGE_VERSION);
	add_option(job, TRACEDAT_OPTION_VERSION, text);
	FOR_EACH_TASK(task, tasks) {
		if (task->pid > 0 && tasks_latest(tasks, task->tid) == task)
			buffer_printf(text, "%" PRId32 " %" PRId32 "\n", task->tid, task->pid);
	}
	add_option(job, TRACEDAT_OPTION_KWORK_TGIDS, text);
	add_option(job, TRACEDAT_OPTION_KWORK_STATEMENT, &job->conversion->survey.statement);
}

static void warn_of_omissions(const struct tracedat_job *job)
{
	const struct conversion *conversion = job->conversion;
	const struct survey *survey = &conversion->survey;

	for (size_t i = 0; i < survey->series.count; i++)
		if (!survey->series.items[i]->type->is_tracepoint)
			conversion_warn(conversion,
					"left out %" PRIu64 " samples of %s: a trace.dat holds "
					"only tracepoints",
					survey->series.items[i]->count,
					survey->series.items[i]->type->full_name);
	if (survey->switch_records)
		conversion_warn(conversion,
				"left out %" PRIu64 " context switch records: a trace.dat holds "
				"only tracepoints",
				survey->switch_records);
	if (job->readings)
		conversion_warn(conversion,
				"left out the counter values read with %" PRIu64 " events",
				job->readings);
	if (job->homeless)
		conversion_warn(conversion,
				"left out %" PRIu64
				" tracepoint samples that were recorded without "
				"their CPU or their fields",
				job->homeless);
	if (job->kernel_stack_id && survey->has_user_addresses && survey->has_task_records)
		conversion_warn(conversion, "left out the programs' memory maps, so frames in user "
					    "space keep only their addresses");
}

static int check_convertible(const struct conversion *conversion, struct error *err)
{
	const struct survey *survey = &conversion->survey;
	bool has_tracepoints = false;

	for (size_t i = 0; i < survey->series.count; i++) {
		const struct event_type *type = survey->series.items[i]->type;

		has_tracepoints |= type->is_tracepoint;
		if (type->is_tracepoint && !type->format_text && !survey->trace->info.buffers.count)
			return error_set(err,
					 "a trace.dat needs the format of %s, which %s lacks; "
					 "--formats-from supplies it",
					 type->full_name, conversion->input->name);
	}
	if (!has_tracepoints && (survey->series.count || survey->switch_records))
		return error_set(err,
				 "a trace.dat holds only tracepoints, and there is none to take "
				 "from %s",
				 conversion->input->name);
	return 0;
}

static void job_free(struct tracedat_job *job)
{
	tracedat_writer_free(job->writer);
	buffer_free(&job->payload);
	free(job->instances.items);
	free(job->gaps);
}

int convert_to_tracedat(struct conversion *conversion, struct error *err)
{
	SCOPED(job_free)
	struct tracedat_job job = {
		.conversion = conversion,
		.info = &conversion->survey.trace->info,
		.cpu_count = MAX(conversion->survey.cpu_count, 1),
		.payload = abi_buffer(&conversion->abi),
	};

	if (check_convertible(conversion, err) < 0 || start_writer(&job, err) < 0)
		return -1;
	choose_stack_ids(&job);
	if (add_events(&job, err) < 0 || add_metadata(&job, err) < 0)
		return -1;
	add_options(&job);
	if (tracedat_writer_finish(job.writer, conversion->fd, err) < 0)
		return error_prefix(err, "%s", conversion->output_name);
	warn_of_omissions(&job);
	return 0;
}

/* The second reading writes a perf.data. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "convert/perf_attrs.h"
#include "convert/perf_gaps.h"
#include "convert/readings.h"
#include "formats/perf/write_packed.h"

struct perf_job {
	struct conversion *conversion;
	const struct survey *survey;
	struct cut cut;
	struct file spool; /* holds the output if that cannot be rewound */
	int fd;
	struct perf_attrs attrs;
	struct perf_gaps gaps;
	struct readings readings;
	struct perf_packer packer;
	struct buffer records, packed;
	uint64_t written, data_size;
	int64_t now;

	/* For an input with no records of its tasks. */
	struct map announced;	  /* tid to task */
	struct task *latest_task; /* of those whose births have been looked at */
};

static int write_out(struct perf_job *job, struct buffer *bytes, struct error *err)
{
	if (write_all(job->fd, bytes->data, bytes->size, err) < 0)
		return error_prefix(err, "%s", job->conversion->output_name);
	job->written += bytes->size;
	bytes->size = 0;
	return 0;
}

/* The records are in time order, so a round may end anywhere. It lets perf free its queue. */
static int end_round(struct perf_job *job, struct error *err)
{
	struct buffer *records = &job->records, *out = records;

	if (job->conversion->options->compression != COMPRESSION_NONE) {
		out = &job->packed;
		if (perf_pack(&job->packer, records->data, records->size, out, err) < 0)
			return -1;
		records->size = 0;
	}
	perf_put_round(out);
	job->data_size += out->size;
	return write_out(job, out, err);
}

static int end_full_round(struct perf_job *job, struct error *err)
{
	return job->records.size >= PERF_LARGEST_BATCH ? end_round(job, err) : 0;
}

static struct perf_origin side_origin(const struct perf_job *job, int64_t time, int32_t cpu,
				      int32_t pid, int32_t tid)
{
	/* perf knows what held from the start by its zeros. */
	if (!time)
		return (struct perf_origin){ .pid = pid, .tid = tid };
	return (struct perf_origin){ job->attrs.all.items[0].ids.items[0], (uint64_t)time, pid, tid,
				     (uint32_t)cpu };
}

static int announce(struct perf_job *job, struct task *task, struct error *err)
{
	const struct task *parent = task->parent;
	int64_t from = job->conversion->options->selection.from;
	bool is_new = task->fork_time != NO_VALUE;
	struct perf_origin origin = side_origin(job, is_new ? MAX(task->fork_time, job->now) : 0,
						-1, task->pid, task->tid);

	if (task->tid <= 0 || (task->dead && task->switched_out < from))
		return 0;
	map_put(&job->announced, (uint64_t)task->tid, task);
	if (is_new && parent)
		perf_put_task(&job->records, &origin, PERF_RECORD_FORK, parent->pid, parent->tid);
	if (task->comm)
		perf_put_comm(&job->records, &origin, task->comm, false);
	return end_full_round(job, err);
}

/* A task that is there from the start goes first, unless another had its tid before it. */
static int announce_old_tasks(struct perf_job *job, struct error *err)
{
	const struct task_set *tasks = &job->survey->model->tasks;

	FOR_EACH_TASK(task, tasks) {
		if (task->fork_time == NO_VALUE && !map_get(&job->announced, (uint64_t)task->tid) &&
		    announce(job, task, err) < 0)
			return -1;
	}
	return 0;
}

/* Announces each new task right after the event that told of it, since times alone may tie. */
static int announce_births(struct perf_job *job, struct error *err)
{
	const struct survey *survey = job->survey;

	struct task *task = job->latest_task ? job->latest_task->next : survey->model->tasks.first;

	for (; task && (size_t)task->id <= survey->first_mentions.count &&
	       survey->first_mentions.items[task->id - 1] <= job->cut.events_read;
	     task = task->next) {
		job->latest_task = task;
		tasks_pass(&survey->model->tasks, task->id);
		if (task->fork_time != NO_VALUE && announce(job, task, err) < 0)
			return -1;
	}
	return 0;
}

static int put_sample(struct perf_job *job, const struct event *event,
		      const struct event_counters *counters, struct error *err)
{
	const struct sample_series *series = survey_series(job->survey, event, err);

	if (!series)
		return -1;

	const struct written_attr *written = &job->attrs.all.items[series->attr];
	const struct task *task = map_get(&job->announced, (uint64_t)event->tid);
	int32_t pid = task ? task->pid : event->tid ? event->pid : 0;
	struct perf_written_sample sample = {
		.origin = { written->ids.items[0], (uint64_t)event->time, pid, event->tid,
			    (uint32_t)event->cpu },
		.in_user = event->in_user,
		.ip = event->ip || !event->stack.kernel_depth ? event->ip
							      : event->stack.addresses[0],
		.period = event->period,
		.counters = *counters,
		.stack = event->stack,
		.payload = event->payload,
		.payload_size = event->payload_size,
	};

	for (uint32_t i = 0; i < counters->count; i++) {
		uint64_t *id = &job->readings.values.items[i].id;

		*id = (uintptr_t)map_get(&job->attrs.new_ids, *id);
	}
	if (counters->count && counters->values[0].type == event->type)
		sample.origin.id = counters->values[0].id;
	job->conversion->result->events++;
	symbols_note_sample(job->conversion, event);
	return perf_put_sample(&job->records, &written->attr, &sample, err);
}

static void put_side_record(struct perf_job *job, const struct event *event)
{
	/* With a CPU, a record would end any gap there. Only a switch needs one. */
	struct perf_origin origin =
		side_origin(job, event->time, event->kind == EVENT_SWITCH ? event->cpu : -1,
			    event->pid, event->tid);
	struct buffer *out = &job->records;

	if (event->kind == EVENT_SWITCH) {
		perf_put_switch(out, &origin, &event->context_switch);
		job->conversion->result->events++;
	} else if (event->kind == EVENT_COMM) {
		perf_put_comm(out, &origin, event->comm, event->exec);
	} else if (event->kind == EVENT_MMAP && event->pid == -1) {
		perf_put_kernel_mmap(out, event->mmap);
	} else if (event->kind == EVENT_MMAP) {
		if (job->survey->has_user_addresses)
			perf_put_mmap(out, &origin, event->mmap);
	} else {
		const struct task *parent =
			tasks_latest(&job->survey->model->tasks, event->parent_tid);

		perf_put_task(out, &origin,
			      event->kind == EVENT_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT,
			      parent && parent->pid > 0 ? parent->pid : event->parent_tid,
			      event->parent_tid);
	}
}

static int take_event(struct perf_job *job, const struct event *event, struct error *err)
{
	struct event_counters counters = { 0 };

	if (event->counters)
		counters = readings_rebase(&job->readings, event, job->cut.is_kept);
	if (!job->cut.is_kept)
		return 0;
	if (event->kind == EVENT_GAP) {
		job->conversion->result->gaps += event->gap.cause != GAP_THROTTLED;
		perf_gaps_add(&job->gaps, event, &job->records);
		return 0;
	}
	job->now = MAX(job->now, event->time);
	if (event->kind == EVENT_SAMPLE || event->kind == EVENT_SWITCH)
		perf_gaps_reach(&job->gaps, event->cpu, event->time, &job->records);
	if (event->kind != EVENT_SAMPLE)
		put_side_record(job, event);
	else if (put_sample(job, event, &counters, err) < 0)
		return -1;
	return end_full_round(job, err);
}

static uint64_t first_id(const struct perf_attrs *attrs, bool of_tracepoint)
{
	for (size_t i = 0; i < attrs->all.count; i++)
		if ((attrs->all.items[i].attr.type == PERF_TYPE_TRACEPOINT) == of_tracepoint)
			return attrs->all.items[i].ids.items[0];
	return attrs->all.items[0].ids.items[0];
}

static uint64_t address_of(const struct perf_job *job, const char *name)
{
	const struct symbol *symbol = symtab_find_name(&job->conversion->symbols.table, name);

	return symbol ? symbol->address : 0;
}

static int write_records(struct perf_job *job, struct error *err)
{
	const struct trace_info *info = &job->survey->trace->info;
	bool makes_task_records = !job->survey->has_task_records;
	int status;

	job->gaps.tracepoint_id = first_id(&job->attrs, true);
	job->gaps.counter_id = first_id(&job->attrs, false);
	/* A perf.data that has an anchor has the map among its own records. */
	if (!info->kernel_anchor || info->buffers.count)
		perf_put_kernel_map(&job->records, address_of(job, "_text"),
				    address_of(job, "_stext"), address_of(job, "_etext"));
	if (makes_task_records && announce_old_tasks(job, err) < 0)
		return -1;
	while ((status = cut_next(&job->cut, err)) > 0)
		if (take_event(job, &job->cut.event, err) < 0 ||
		    (makes_task_records && announce_births(job, err) < 0))
			return -1;
	perf_gaps_finish(&job->gaps, job->now, &job->records);
	return status < 0 ? -1 : end_round(job, err);
}

static int add_symbols(struct perf_job *job, struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };

	symbols_put(job->conversion, &text);
	return text.size ? perf_header_set_kallsyms(&job->attrs.header, &text, err) : 0;
}

static int write_file(struct perf_job *job, struct error *err)
{
	struct perf_header *header = &job->attrs.header;

	perf_attrs_build(&job->attrs, job->conversion);
	perf_put_head(&job->packed, header, 0);
	if (write_out(job, &job->packed, err) < 0 || write_records(job, err) < 0 ||
	    add_symbols(job, err) < 0)
		return -1;
	perf_put_tail(&job->packed, header, job->data_size);
	if (write_out(job, &job->packed, err) < 0)
		return -1;
	job->spool.size = job->written;
	if (lseek(job->fd, 0, SEEK_SET) < 0)
		return error_errno(err, "%s", job->conversion->output_name);
	perf_put_head(&job->packed, header, job->data_size);
	return write_out(job, &job->packed, err);
}

static bool can_rewind(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && !status.st_size &&
	       !(fcntl(fd, F_GETFL) & O_APPEND);
}

static void job_free(struct perf_job *job)
{
	cut_close(&job->cut);
	file_close(&job->spool);
	perf_attrs_free(&job->attrs);
	perf_gaps_free(&job->gaps);
	readings_free(&job->readings);
	perf_packer_free(&job->packer);
	buffer_free(&job->records);
	buffer_free(&job->packed);
	map_free(&job->announced);
}

int convert_to_perf(struct conversion *conversion, struct error *err)
{
	SCOPED(job_free)
	struct perf_job job = {
		.conversion = conversion,
		.survey = &conversion->survey,
		.spool.fd = -1,
		.packer = { .record_type = PERF_TOOL_COMPRESSED,
			    .level = conversion->options->level },
		.records = abi_buffer(&conversion->abi),
		.packed = abi_buffer(&conversion->abi),
	};
	/* The header is written last, so a pipe gets a copy of the finished file. */
	bool is_spooled = !can_rewind(conversion->fd);

	if (is_spooled && file_open_temporary(&job.spool, err) < 0)
		return -1;
	job.fd = is_spooled ? job.spool.fd : conversion->fd;
	if (cut_open(&job.cut, conversion->input, conversion->options, 1, err) < 0 ||
	    write_file(&job, err) < 0)
		return -1;
	if (is_spooled && file_copy(&job.spool, 0, job.spool.size, conversion->fd, err) < 0)
		return error_prefix(err, "%s", conversion->output_name);
	return 0;
}

#include "record/bpf/harvest.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "record/host/tasks.h"

static const struct task_identity nobody = { .tid = -1, .pid = -1 };

static int take_rows(struct harvest *harvest, uint32_t end_interval, struct error *err)
{
	int map = harvest->names.probes->maps[MAP_ROWS];
	struct row_key key;

	for (const void *previous = NULL; bpf_map_get_next_key(map, previous, &key) == 0;
	     previous = &key)
		if (key.interval < end_interval)
			*array_push(&harvest->rows) = (struct harvested_row){ .key = key };
	if (errno != ENOENT)
		return error_errno(err, "cannot list the sums");
	for (size_t i = 0; i < harvest->rows.count; i++) {
		struct harvested_row *row = &harvest->rows.items[i];

		if (probes_take_row(harvest->names.probes, &row->key, &row->sums, err) < 0)
			return -1;
	}
	return 0;
}

static void add_unfinished(struct harvest *harvest, const struct open_run *runs, size_t count)
{
	for (const struct open_run *run = runs; run < runs + count; run++) {
		const struct row_key key = { .what = run->what,
					     .interval = UINT32_MAX,
					     .number = run->number,
					     .cpu = run->cpu,
					     .table = ROW_RUN,
					     .kind = run->kind };

		if (run->start)
			*array_push(&harvest->rows) =
				(struct harvested_row){ key, { .incomplete = 1 } };
	}
}

static bool is_on_a_cpu(const struct probes *probes, uint32_t tid)
{
	for (uint32_t cpu = 0; cpu < probes->cpu_count; cpu++)
		if (probes->cpus[cpu].tid == tid)
			return true;
	return false;
}

static uint8_t life_now(const struct probes *probes, uint32_t tid)
{
	return tid < probes->mark_count ? probes->marks[tid] & MARK_LIFE : 0;
}

static void add_unfinished_wait(struct harvest *harvest, const struct open_wait *wait)
{
	const struct probes *probes = harvest->names.probes;
	struct harvested_row row = {
		.key = { .interval = UINT32_MAX,
			 .tid = wait->tid,
			 .cpu = wait->cpu,
			 .table = wait->kind == WAIT_PREEMPTED ? ROW_PREEMPTION : ROW_WAKEUP,
			 .life = life_now(probes, wait->tid),
			 .origins = FROM_FIRST },
		.sums = { .spans.first = wait->expiry, .incomplete = 1 },
	};

	if (!wait->tid || wait->kind == WAIT_WOKEN_EARLY || wait->cpu >= probes->cpu_count ||
	    is_on_a_cpu(probes, wait->tid))
		return;
	*array_push(&harvest->rows) = row;
	row.key.origins = FROM_LAST;
	row.sums.spans.first = wait->start;
	*array_push(&harvest->rows) = row;
}

static void take_unfinished(struct harvest *harvest)
{
	const struct probes *probes = harvest->names.probes;
	struct task_runs parked;
	struct open_wait wait;
	uint32_t tid;

	for (uint32_t cpu = 0; cpu < probes->cpu_count; cpu++) {
		const struct cpu_probes state = probes->cpus[cpu];

		add_unfinished(harvest, state.task.slots, TASK_SLOTS);
		add_unfinished(harvest, state.hardirqs, HARDIRQ_DEPTH);
	}
	for (const void *previous = NULL;
	     bpf_map_get_next_key(probes->maps[MAP_PARKED], previous, &tid) == 0; previous = &tid)
		if (bpf_map_lookup_elem(probes->maps[MAP_PARKED], &tid, &parked) == 0)
			add_unfinished(harvest, parked.slots, TASK_SLOTS);
	for (const void *previous = NULL;
	     bpf_map_get_next_key(probes->maps[MAP_SPILLED], previous, &tid) == 0; previous = &tid)
		if (bpf_map_lookup_elem(probes->maps[MAP_SPILLED], &tid, &wait) == 0)
			add_unfinished_wait(harvest, &wait);
	for (size_t i = 0; i < WAIT_SLOTS; i++) {
		wait = probes->waits[i].wait;
		add_unfinished_wait(harvest, &wait);
	}
}

/* Fills in what /proc and the marks say about a task now, and leaves the rest as it is. */
static void look_up_task(const struct harvest *harvest, struct task_identity *task)
{
	const struct probes *probes = harvest->names.probes;
	SCOPED(arena_free) struct arena scratch = { 0 };

	if (task->tid <= 0)
		return;
	task->life = life_now(probes, (uint32_t)task->tid);
	if (!system_has_global_pids())
		return;

	const char *name = read_text(&scratch, "/proc/%d/task/%d/comm", task->tid, task->tid);

	if (name)
		snprintf(task->name, sizeof(task->name), "%s", name);
	if (task->pid < 0)
		task->pid = task_tgid(task->tid);
}

static void note_hotplug(struct harvested_cpu *cpu, int number, const struct cpu_changes *changes)
{
	bool came = cpu_list_has(&changes->came, number);

	cpu->is_recorded |= came;
	cpu->is_offline = !came && (cpu->is_offline || cpu_list_has(&changes->left, number));
	cpu->was_offline = came || cpu->is_offline;
}

/* Gives the overflows of all CPUs so far in @overflows. */
static int read_cpus(struct harvest *harvest, uint64_t *overflows, struct error *err)
{
	const struct probes *probes = harvest->names.probes;
	bool is_first = !harvest->cpus.count;
	struct cpu_changes changes;

	if (hotplug_check(&harvest->hotplug, &changes, err) < 0)
		return -1;
	array_extend_to(&harvest->cpus, probes->cpu_count);
	for (uint32_t i = 0; i < probes->cpu_count; i++) {
		struct harvested_cpu *cpu = &harvest->cpus.items[i];
		const struct cpu_probes state = probes->cpus[i];

		atomic_thread_fence(memory_order_acquire);
		*overflows += state.overflows;
		if (is_first) {
			cpu->holder = nobody;
			cpu->is_recorded = cpu_list_has(&harvest->recording->cpus, (int)i);
		}
		note_hotplug(cpu, (int)i, &changes);
		cpu->slice_start = probes->cpus[i].slice_start;
		cpu->running = nobody;
		if (state.slice_start || state.is_named)
			cpu->running.tid = (int32_t)state.tid;
		if (state.is_named) {
			cpu->running.pid = (int32_t)state.pid;
			memcpy(cpu->running.name, state.task_name, TASK_NAME_SIZE - 1);
		}
		if (harvest->has_timeline)
			look_up_task(harvest, &cpu->running);
	}
	return 0;
}

static struct task_identity task_of(const struct harvested_row *row)
{
	struct task_identity task = { (int32_t)row->key.tid, (int32_t)row->sums.pid, row->key.life,
				      "" };

	memcpy(task.name, row->sums.task_name, TASK_NAME_SIZE - 1);
	return task;
}

/* @task must last until the row is put. */
static struct summary_row new_row(enum summary_table table, uint32_t cpu,
				  const struct task_identity *task)
{
	return (struct summary_row){
		.table = table,
		.cpu = cpu,
		.class = "",
		.name = "",
		.number = NO_VALUE,
		.tid = task->tid,
		.pid = task->pid,
		.life = task->life,
		.comm = task->name,
		.sums = { NO_VALUE, 0, 0, NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE,
			  NO_VALUE, 0 },
	};
}

/* Puts @row, with the spans of @from, in the records that have its table. */
static void put_spans(struct harvest *harvest, struct summary_row row, int64_t tag,
		      const struct harvested_row *from)
{
	const struct spans *spans = &from->sums.spans;
	struct summary_buckets buckets = { 0 };
	bool is_total = row.table < SUMMARY_TOTAL_TABLES;

	row.sums.tag = tag;
	if (spans->count) {
		row.sums.count = (int64_t)spans->count;
		row.sums.total = (int64_t)spans->total;
		row.sums.min = (int64_t)spans->min;
		row.sums.max = (int64_t)spans->max;
		row.sums.max_start = (int64_t)spans->max_start;
		row.sums.first = (int64_t)spans->first;
		row.sums.last = (int64_t)spans->last;
	}
	if (is_total)
		summary_put_row(&harvest->out, &row);
	if (harvest->recording->options->no_histograms || (is_total && !spans->count))
		return;
	for (size_t i = 0; i < ROW_BUCKETS; i++)
		buckets.counts[from->key.is_long * ROW_BUCKETS + i] = from->sums.buckets[i];
	summary_put_histogram(&harvest->histograms, &row, &buckets);
}

static void put_held(struct harvest *harvest, struct summary_row row, int64_t level, uint64_t ns)
{
	row.table = SUMMARY_TIMELINE;
	row.sums.tag = level;
	row.sums.total = (int64_t)ns;
	harvest->cpus.items[row.cpu].held_ns += ns;
	if (ns)
		summary_put_row(&harvest->out, &row);
}

static void put_task_time(struct harvest *harvest, uint32_t cpu, const struct task_identity *task,
			  uint64_t ns)
{
	/* A CPU comes back in its idle task, which the programs credit with the whole absence. */
	if (task->tid == 0 && harvest->cpus.items[cpu].was_offline)
		task = &nobody;

	struct summary_row row = new_row(SUMMARY_TIMELINE, cpu, task);

	row.class = task->tid < 0 ? "unknown" : task->tid ? "task" : "idle";
	put_held(harvest, row, task->tid < 0 ? NO_VALUE : IN_TASK, ns);
}

static void put_runs(struct harvest *harvest, const struct harvested_row *from)
{
	const struct work_kind *kind = &harvest->names.probes->set.kinds.items[from->key.kind];
	struct summary_row row = new_row(SUMMARY_RUNS, from->key.cpu, &nobody);
	bool says_handled = kind->has_handled && from->sums.spans.count;

	names_describe(&harvest->names, &from->key, &row);
	/* A work item's time counts as its task's, unless the item ran inside a softirq. */
	if (harvest->has_timeline && from->key.level != IN_TASK)
		put_held(harvest, row, from->key.level, from->sums.held);
	row.sums.self = (int64_t)from->sums.self;
	row.sums.incomplete = from->sums.incomplete;
	put_spans(harvest, row, says_handled ? from->key.handled : NO_VALUE, from);
}

static void put_delays(struct harvest *harvest, const struct harvested_row *from)
{
	struct summary_row row = new_row(SUMMARY_DELAYS, from->key.cpu, &nobody);

	names_describe(&harvest->names, &from->key, &row);
	if (from->key.origins & FROM_FIRST)
		put_spans(harvest, row, 0, from);
	if (from->key.origins & FROM_LAST)
		put_spans(harvest, row, 1, from);
}

/* The timeline's rows name a task that got its CPU, so only one that still waits needs a name. */
static void put_waits(struct harvest *harvest, const struct harvested_row *from)
{
	struct task_identity task = { (int32_t)from->key.tid, -1, from->key.life, "" };
	bool is_preemption = from->key.table == ROW_PREEMPTION;

	if (from->sums.incomplete)
		look_up_task(harvest, &task);

	struct summary_row row = new_row(SUMMARY_WAITS, from->key.cpu, &task);

	row.class = "task";
	row.sums.incomplete = from->sums.incomplete;
	row.sums.first = (int64_t)from->sums.spans.first;
	if (from->key.origins & FROM_LAST)
		put_spans(harvest, row, is_preemption ? SUMMARY_PREEMPTED : SUMMARY_WOKEN, from);
	if (from->key.origins & FROM_FIRST && !is_preemption)
		put_spans(harvest, row, SUMMARY_SINCE_EXPIRY, from);
}

static void put_slices(struct harvest *harvest, const struct harvested_row *from)
{
	const struct task_identity task = task_of(from);
	struct summary_row row = new_row(SUMMARY_SLICES, from->key.cpu, &task);

	row.class = "task";
	put_task_time(harvest, from->key.cpu, &task, from->sums.held);
	if (from->sums.spans.count)
		put_spans(harvest, row, NO_VALUE, from);
}

static void put_hcalls(struct harvest *harvest, const struct harvested_row *from)
{
	const struct task_identity task = task_of(from);
	struct task_identity leader = { .tid = task.pid, .pid = task.pid };
	struct summary_row row;

	/* A process goes by its first thread's name. */
	if (task.pid != task.tid)
		look_up_task(harvest, &leader);
	if (leader.name[0]) {
		row = new_row(SUMMARY_TASK_ONLY, from->key.cpu, &leader);
		summary_put_row(&harvest->out, &row);
	}
	row = new_row(SUMMARY_HCALLS, from->key.cpu, &task);
	names_describe(&harvest->names, &from->key, &row);
	row.sums.incomplete = from->sums.incomplete;
	put_spans(harvest, row, from->sums.spans.count ? (int64_t)from->key.what : NO_VALUE, from);
}

static void put_row(struct harvest *harvest, const struct harvested_row *row)
{
	struct harvested_cpu *cpu = &harvest->cpus.items[row->key.cpu];

	if (row->key.table == ROW_RUN) {
		put_runs(harvest, row);
	} else if (row->key.table == ROW_DELAY) {
		put_delays(harvest, row);
	} else if (row->key.table == ROW_HCALL) {
		put_hcalls(harvest, row);
	} else if (row->key.table == ROW_TASK) {
		put_slices(harvest, row);
	} else if (row->key.table == ROW_WAKEUP || row->key.table == ROW_PREEMPTION) {
		put_waits(harvest, row);
	} else if (row->key.interval == harvest->next_interval) {
		cpu->holder = task_of(row);
		cpu->holder_has_left = true;
	}
}

/* What no row claims of an interval belongs to the task that had the CPU at its end. */
static void fill_timeline(struct harvest *harvest, const struct summary_interval *interval)
{
	uint64_t length = (uint64_t)(interval->end - interval->start);

	for (uint32_t i = 0; i < harvest->cpus.count; i++) {
		struct harvested_cpu *cpu = &harvest->cpus.items[i];

		if (!cpu->holder_has_left && cpu->slice_start < (uint64_t)interval->end)
			cpu->holder = cpu->running;
		/* An offline CPU's last switch is not traced, so its task would seem to stay. */
		if (cpu->is_recorded && cpu->held_ns < length)
			put_task_time(harvest, i, cpu->was_offline ? &nobody : &cpu->holder,
				      length - cpu->held_ns);
		cpu->holder_has_left = false;
		cpu->held_ns = 0;
	}
}

/* A task goes by the name in its last row, so an interval's rows are in the order of their ends. */
static int compare_times(const void *left, const void *right)
{
	const struct harvested_row *a = left, *b = right;

	if (a->key.interval != b->key.interval)
		return a->key.interval < b->key.interval ? -1 : 1;
	return (a->sums.spans.last > b->sums.spans.last) -
	       (a->sums.spans.last < b->sums.spans.last);
}

/*
 * Takes rows from *@next on. A row that was written after its interval was harvested joins a later
 * interval.
 */
static int put_interval(struct harvest *harvest, const struct summary_interval *interval,
			uint32_t last_included, size_t *next, struct error *err)
{
	harvest->out.size = harvest->histograms.size = 0;
	for (; *next < harvest->rows.count; ++*next) {
		const struct harvested_row *row = &harvest->rows.items[*next];

		if (row->key.interval > last_included)
			break;
		if (options_want_cpu(harvest->recording->options, row->key.cpu))
			put_row(harvest, row);
	}
	if (harvest->has_timeline)
		fill_timeline(harvest, interval);
	if (summary_add_histograms(harvest->recording->journal, &harvest->codec,
				   &harvest->histograms, err) < 0)
		return -1;
	return summary_add_interval(harvest->recording->journal, &harvest->codec, interval,
				    &harvest->out, err);
}

int harvest_until(struct harvest *harvest, int64_t time, bool is_last, struct error *err)
{
	const struct probes *probes = harvest->names.probes;
	int64_t start = (int64_t)probes->control->start;
	int64_t period = harvest->recording->options->interval_ns;
	uint32_t due = (uint32_t)((MAX(time - start, 0) + (is_last ? period - 1 : 0)) / period);
	uint64_t overflows = 0, misses = MAX(probes_count_misses(probes), harvest->misses);
	size_t next_row = 0;

	if (due <= harvest->next_interval)
		return 0;
	harvest->rows.count = 0;
	/* The CPUs come first, since a task that leaves one afterwards has a row that says so. */
	if (read_cpus(harvest, &overflows, err) < 0 ||
	    take_rows(harvest, is_last ? UINT32_MAX : due, err) < 0)
		return -1;
	if (is_last)
		take_unfinished(harvest);
	names_update_symbols(&harvest->names);
	if (harvest->rows.count)
		qsort(harvest->rows.items, harvest->rows.count, sizeof(*harvest->rows.items),
		      compare_times);
	for (; harvest->next_interval < due; harvest->next_interval++) {
		int64_t from = start + harvest->next_interval * period;
		const struct summary_interval interval = { from, MIN(from + period, time),
							   overflows - harvest->overflows,
							   misses - harvest->misses };
		bool takes_rest = harvest->next_interval + 1 == due;

		harvest->overflows = overflows;
		harvest->misses = misses;
		if (put_interval(harvest, &interval,
				 takes_rest ? UINT32_MAX : harvest->next_interval, &next_row,
				 err) < 0)
			return -1;
	}
	return 0;
}

void harvest_free(struct harvest *harvest)
{
	hotplug_close(&harvest->hotplug);
	names_free(&harvest->names);
	codec_free(&harvest->codec);
	free(harvest->cpus.items);
	free(harvest->rows.items);
	buffer_free(&harvest->out);
	buffer_free(&harvest->histograms);
}

/* A summary from kwork-record -b fills the tables of totals, as if its events had been summed. */
#include <inttypes.h>

#include "base/date.h"
#include "catalog/hcall_names.h"
#include "store/write/summary_ranges.h"

static const char *const totals_of[SUMMARY_TABLES] = {
	[SUMMARY_RUNS] = "run_totals",
	[SUMMARY_DELAYS] = "delay_totals",
	[SUMMARY_TIMELINE] = "timeline_totals",
	[SUMMARY_HCALLS] = "hcall_totals",
};

struct summary_load {
	struct loader *loader;
	bool keeps_blocks, keeps_ranges;
	struct totals ranges;
	struct summing *summings[SUMMARY_TABLES];
	struct map tasks; /* The key is the tid and the number of its life. */
	int64_t first, last;
	uint64_t cut_intervals, overflows, misses;
};

bool summary_meets_needs(const struct needs *needs)
{
	/* Whoever reads the ranges expects the tables of single facts to be empty. */
	if (needs_names(needs, RANGES_TABLE))
		return !needs->names_events;
	for (const struct schema_table *table = schema_tables; table->name; table++)
		if (!table->is_in_summaries && needs_table(needs, table->name))
			return false;
	return !needs->names_events;
}

/* Gives the id of the row's source, or NO_VALUE if its class is unknown. */
static int64_t find_source(struct model *model, const struct summary_row *row)
{
	const struct work_class *class = class_find(row->class);

	if (!class || !class->rules)
		return !strcmp(row->class, "task")	? fixed_source_id(SOURCE_TASK)
		       : !strcmp(row->class, "idle")	? fixed_source_id(SOURCE_IDLE)
		       : !strcmp(row->class, "unknown") ? fixed_source_id(SOURCE_UNKNOWN)
							: NO_VALUE;

	const struct named_number *numbers = class->rules->number_names;
	const char *name = *row->name ? row->name
			   : numbers  ? name_of_number(numbers, row->number)
				      : NULL;
	struct source wanted = {
		.class = class->name,
		.prefix = class->prefix,
		.number = row->number,
		.address = row->address,
	};

	wanted.name = name ? model_string(model, name, strlen(name)) : NULL;
	return sources_find(model, &wanted)->id;
}

static int64_t find_task(struct summary_load *load, struct cpu_state *cpu,
			 const struct summary_row *row)
{
	struct model *model = load->loader->model;
	uint64_t key = (uint64_t)row->life << 32 | (uint32_t)row->tid;
	struct task *task = map_get(&load->tasks, key);

	if (row->tid <= 0)
		return tasks_find(model, cpu, row->tid)->id;
	if (!task) {
		task = tasks_find_living(model, cpu, row->tid);
		/* Marking it dead makes the tid's next life a task of its own. */
		task->dead = true;
		map_put(&load->tasks, key, task);
	}
	if (row->pid > 0)
		task->pid = row->pid;
	if (*row->comm) {
		task->comm_size = strlen(row->comm);
		task->comm = model_string(model, row->comm, task->comm_size);
	}
	return task->id;
}

/* Gives 1 with @total set, or 0 if the row only names a task, or -1. */
static int read_total(struct summary_load *load, const struct summary_row *row, struct total *total,
		      struct error *err)
{
	struct model *model = load->loader->model;
	struct cpu_state *cpu = model_cpu(model, (int32_t)row->cpu);
	const struct summary_sums *sums = &row->sums;
	int64_t task = find_task(load, cpu, row);

	if (row->table == SUMMARY_TASK_ONLY)
		return 0;
	*total = (struct total){
		.key = { find_source(model, row), task, row->cpu, sums->tag },
		/* The BPF programs sum the timeline's time, but do not count its stretches. */
		.count = row->table == SUMMARY_TIMELINE ? NO_VALUE : sums->count,
		.total = sums->total,
		.self = sums->self,
		.min = sums->min,
		.max = sums->max,
		.max_start = sums->max_start,
		.first = sums->first,
		.last = sums->last,
		.incomplete = sums->incomplete,
	};
	if (total->key.source == NO_VALUE)
		return error_set(err, "sums of the unknown class '%s'", row->class);
	return 1;
}

static int add_row(struct summary_load *load, const struct summary_row *row, struct error *err)
{
	struct total total;
	int status = read_total(load, row, &total, err);

	if (status <= 0)
		return status;
	if (load->summings[row->table])
		totals_merge(&load->summings[row->table]->whole, &total);
	if (load->summings[row->table] && load->keeps_blocks)
		totals_merge(&load->summings[row->table]->block, &total);
	if (!load->keeps_ranges || summary_has_histograms(load->loader->trace))
		return 0;
	return summary_ranges_add(&load->ranges, row->table, &total, NULL, load->last, err);
}

static int add_histograms(struct summary_load *load, struct error *err)
{
	struct summary_buckets buckets;
	struct summary_row row;
	struct total total;
	int status;

	while ((status = summary_next_histogram(load->loader->trace, &row, &buckets, err)) > 0) {
		status = read_total(load, &row, &total, err);
		if (status < 0 || (status && summary_ranges_add(&load->ranges, row.table, &total,
								&buckets, load->last, err) < 0))
			return -1;
	}
	return status;
}

/* With blocks, the sums of each interval are kept apart too, so that --interval can group them. */
static void close_interval(struct summary_load *load, const struct summary_interval *interval)
{
	for (size_t table = 0; load->keeps_blocks && table < ARRAY_SIZE(load->summings); table++) {
		struct summing *summing = load->summings[table];

		if (!summing)
			continue;
		summing->block.first = interval->start;
		summing->block.last = interval->end;
		summing->block.touched = true;
		load_block(load->loader, summing, 0);
	}
	if (load->keeps_blocks)
		summary_ranges_store(load->loader, &load->ranges, interval->start, interval->end);
}

/* Sums cannot be split, so an interval counts only if it lies wholly inside --time. */
static int add_interval(struct summary_load *load, const struct summary_interval *interval,
			struct error *err)
{
	const struct selection *selection = &load->loader->options->selection;
	struct model *model = load->loader->model;
	struct summary_row row;
	int status;

	if (load->first == NO_VALUE)
		load->first = interval->start;
	load->last = interval->end;
	if (interval->start < selection->from || interval->end > selection->to) {
		load->cut_intervals +=
			interval->end > selection->from && interval->start < selection->to;
		return 0;
	}
	if (model->first_time == NO_VALUE)
		model->first_time = interval->start;
	model->now = interval->end;
	load->overflows += interval->overflows;
	load->misses += interval->misses;
	/* The histograms come first, so that a task keeps the name that the sums give it last. */
	if (load->keeps_ranges && add_histograms(load, err) < 0)
		return -1;
	while ((status = summary_next_row(load->loader->trace, &row, err)) > 0)
		if (add_row(load, &row, err) < 0)
			return -1;
	close_interval(load, interval);
	return status;
}

static void warn(const struct summary_load *load)
{
	if (load->loader->needs->everything)
		loader_warn(load->loader,
			    "a summary has no single events: besides the small tables, only "
			    "run_totals, delay_totals, timeline_totals and hcall_totals have rows");
	if (load->cut_intervals)
		loader_warn(load->loader,
			    "--time cuts %" PRIu64
			    " of the summary's intervals; only whole ones count",
			    load->cut_intervals);
	if (load->overflows)
		loader_warn(load->loader,
			    "%" PRIu64
			    " events found a BPF map full and are not in the sums; sum with a "
			    "shorter --interval, or give kwork-record -b a larger -m",
			    load->overflows);
	if (load->misses)
		loader_warn(load->loader,
			    "%" PRIu64
			    " events are not in the sums, since the kernel skips a BPF program "
			    "while its CPU is busy with BPF",
			    load->misses);
}

static int add_intervals(struct summary_load *load, struct error *err)
{
	struct summary_interval interval;
	int status;

	while ((status = summary_next_interval(load->loader->trace, &interval, err)) > 0)
		if (add_interval(load, &interval, err) < 0)
			return -1;
	if (status == 0 && load->first != NO_VALUE && load->loader->model->now == NO_VALUE)
		return error_set(
			err,
			"--time holds no whole interval of the summary, which spans " SECONDS_FORMAT
			"," SECONDS_FORMAT,
			SECONDS(load->first), SECONDS(load->last));
	return status;
}

static void finish_model(struct loader *loader)
{
	struct model *model = loader->model;

	for (uint32_t cpu = 0; cpu < loader->trace->info.cpu_count; cpu++)
		model_cpu(model, (int32_t)cpu);
	for (size_t i = 0; i < model->cpus.count; i++) {
		struct cpu_state *cpu = model->cpus.items[i];

		if (cpu) {
			cpu->first_time = model->first_time;
			cpu->last_time = cpu->since = model->now;
		}
	}
	/* The BPF programs followed the switches, so the self times that they give are known. */
	model->has_sched_switch = model->follows_switches = true;
	model_finish(model);
	model->follows_switches = summary_has_timeline(loader->trace);
}

int load_summary(struct loader *loader, struct error *err)
{
	struct summary_load load = { .loader = loader,
				     .first = NO_VALUE,
				     .keeps_ranges = needs_table(loader->needs, RANGES_TABLE),
				     .ranges.selection = loader->options->selection,
				     .keeps_blocks = needs_names(loader->needs, "block_totals") };
	int status;

	for (size_t table = SUMMARY_RUNS; table < SUMMARY_TOTAL_TABLES; table++) {
		struct summing *summing =
			&loader->summings[schema_find_table(totals_of[table]) - schema_tables];
		/* The ranges have no blocks, so those of the runs mark their intervals. */
		bool marks_intervals =
			load.keeps_blocks && load.keeps_ranges && table == SUMMARY_RUNS;

		summing->wants_whole = needs_table(loader->needs, totals_of[table]);
		summing->whole_from_blocks = false;
		if (summing->wants_whole || marks_intervals)
			load.summings[table] = summing;
	}
	if (!loader->options->added_class &&
	    (loader->needs->everything || summary_meets_needs(loader->needs)))
		status = add_intervals(&load, err);
	else
		status = error_set(err, SUMMARY_LACKS_EVENTS);
	summary_ranges_store(loader, &load.ranges, loader->model->first_time, loader->model->now);
	loader->summary_lost = (int64_t)MIN(load.overflows + load.misses, INT64_MAX);
	totals_free(&load.ranges);
	map_free(&load.tasks);
	if (status < 0)
		return error_prefix(err, "%s", loader->trace->input->name);
	warn(&load);
	finish_model(loader);
	return 0;
}

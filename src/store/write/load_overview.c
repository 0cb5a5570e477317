/* These small tables describe the trace as a whole, and its tasks. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/date.h"
#include "formats/summary/summary.h"
#include "store/write/loader.h"

static void put_meta_text(struct loader *loader, const char *key, const char *value)
{
	row_put_text(row_start(&loader->row), key);
	row_put_text(&loader->row, value);
	loader_append(loader, "meta");
}

static void put_meta_integer(struct loader *loader, const char *key, int64_t value)
{
	row_put_text(row_start(&loader->row), key);
	row_put_integer(&loader->row, value);
	loader_append(loader, "meta");
}

static const char *switch_source(const struct model *model)
{
	if (model->has_sched_switch)
		return "sched_switch";
	if (model->has_switch_records)
		return "switch records";
	for (size_t i = 0; i < model->cpus.count; i++)
		if (model->cpus.items[i] && model->cpus.items[i]->sampled_out)
			return "context-switches samples";
	return NULL;
}

static void store_cover(struct loader *loader)
{
	const struct model *model = loader->model;
	const struct cover *cover = model->cover;
	SCOPED(buffer_free) struct buffer list = { 0 };

	/* The recorded CPUs are listed, as in 0,2-3, only if the machine has others. */
	if (cover->some_cpus)
		cpu_list_print(&cover->cpus, &list);
	put_meta_text(loader, "recorded_cpus", cover->some_cpus ? buffer_text(&list) : NULL);
	put_meta_text(loader, "recorded_tasks", cover->some_tasks ? "some" : "all");
	put_meta_integer(loader, "lacks_switch_ins", cover->lacks_arrivals);
	put_meta_integer(loader, "waits_may_hide",
			 cover->some_cpus || cover->some_tasks || model->offline_until ||
				 model->doubts.switches_unchained);
}

static void store_date(struct loader *loader)
{
	int64_t offset = trace_wall_offset(&loader->trace->info), first = loader->model->first_time;
	bool is_known = offset != NO_VALUE && first != NO_VALUE;
	char text[DATE_TEXT_SIZE];

	put_meta_text(loader, "date", is_known ? date_text(first + offset, text) : NULL);
	put_meta_integer(loader, "wall_offset_ns", offset);
	put_meta_text(loader, "boot_id", loader->trace->info.stated.boot_id);
}

static int64_t within_trace(const struct model *model, int64_t time)
{
	return model->now == NO_VALUE ? NO_VALUE : MIN(MAX(time, model->first_time), model->now);
}

static void put_meta_percent(struct loader *loader, const char *key, double part, double whole)
{
	row_put_text(row_start(&loader->row), key);
	row_put_real(&loader->row, part == 0 ? 0 : part > whole ? 100 : 100 * part / whole);
	loader_append(loader, "meta");
}

/* These are the shares that the warning in parts/always.sql gives. */
static void store_losses(struct loader *loader)
{
	const struct model *model = loader->model;
	const struct type_table *types = &loader->trace->type_table;
	double cpus = 0, kept = 0, lost = 0, lost_ns = 0;

	for (size_t i = 1; i < model->cpus.count; i++)
		cpus += model->cpus.items[i] != NULL;
	for (size_t i = 0; i < types->types.count; i++) {
		const struct binding *binding =
			model_first_binding(loader->model, types->types.items[i]);

		kept += binding ? (double)binding->count : 0;
	}
	for (size_t i = 0; model->now != NO_VALUE && i < model->gaps.count; i++) {
		const struct gap *gap = &model->gaps.items[i];
		enum gap_cause cause = gap->extent.cause;

		if (cause == GAP_THROTTLED || cause == GAP_OFFLINE || cause == GAP_SUSPENDED)
			continue;
		lost += gap->extent.count == NO_VALUE ? NAN : (double)gap->extent.count;
		lost_ns += (gap->cpu < 0 ? MAX(cpus, 1) : 1) *
			   (double)(within_trace(model, MAX(gap->extent.end, gap->start)) -
				    within_trace(model, gap->start));
	}
	put_meta_percent(loader, "lost_events_percent", lost, lost + kept);
	put_meta_percent(loader, "lost_time_percent", lost_ns,
			 MAX(cpus, 1) * ((double)model->now - (double)model->first_time));
}

/* A pipe has no path that would mean anything later. */
static void store_source(struct loader *loader)
{
	SCOPED(scoped_free)
	char *path =
		strcmp(loader->source_path, "-") != 0 ? realpath(loader->source_path, NULL) : NULL;

	put_meta_text(loader, "source_path", path);
}

static void store_meta(struct loader *loader)
{
	const struct trace_info *info = &loader->trace->info;
	const struct model *model = loader->model;
	char hex[BUILD_ID_TEXT_SIZE];

	put_meta_text(loader, "format", info->format);
	put_meta_text(loader, "hostname", info->hostname);
	put_meta_text(loader, "kernel", info->kernel);
	put_meta_text(loader, "arch", info->arch);
	put_meta_text(loader, "byte_order", info->big_endian ? "big" : "little");
	put_meta_integer(loader, "long_size", info->long_size ? info->long_size : NO_VALUE);
	put_meta_integer(loader, "cpu_count", info->cpu_count ? info->cpu_count : NO_VALUE);
	put_meta_text(loader, "clock", info->clock);
	put_meta_integer(loader, "clock_is_time", !info->clock_is_not_time);
	put_meta_integer(loader, "first_ns", model->first_time);
	put_meta_integer(loader, "last_ns", model->now);
	put_meta_text(loader, "recorder_version", info->recorder_version);
	put_meta_text(loader, "command_line", info->command_line);
	put_meta_text(loader, "kernel_build_id", build_id_text(&info->kernel_build_id, hex));
	put_meta_text(loader, "kernel_anchor", info->kernel_anchor);
	put_meta_integer(loader, "kernel_anchor_address",
			 info->kernel_anchor ? (int64_t)info->kernel_anchor_address : NO_VALUE);
	put_meta_text(loader, "switch_source", switch_source(model));
	put_meta_integer(loader, "timeline_has_tasks", model->follows_switches);
	put_meta_integer(loader, "skewed", model_is_skewed(model));
	store_cover(loader);
	if (trace_is_summary(loader->trace)) {
		put_meta_integer(loader, "summary_has_histograms",
				 summary_has_histograms(loader->trace));
		put_meta_integer(loader, "summary_lost", loader->summary_lost);
	}
	store_date(loader);
	store_losses(loader);
	store_source(loader);
}

static void store_warnings(struct loader *loader)
{
	const struct doubts *doubts = &loader->model->doubts;

	for (size_t i = 0; i < loader->trace->warnings.count; i++)
		loader_warn(loader, "%s", loader->trace->warnings.items[i]);
	if (model_is_skewed(loader->model))
		loader_warn(
			loader,
			"the tids of %lld events contradict the context switches around them, "
			"so the buffers' clocks are skewed; self times and tasks' CPU times are "
			"left empty",
			(long long)doubts->tids_contradicted);
	if (doubts->switches_unchained && !loader->model->cover->some_tasks)
		loader_warn(loader,
			    "context switches are missing in %lld place%s; who held the CPU there "
			    "is unknown",
			    (long long)doubts->switches_unchained,
			    doubts->switches_unchained == 1 ? "" : "s");
	if (doubts->switches_unsampled)
		loader_warn(
			loader,
			"%lld context switches fell between samples; record with -c 1 to see all",
			(long long)doubts->switches_unsampled);
	if (doubts->times_reversed)
		loader_warn(
			loader,
			"%lld events are stamped earlier than the event before; each takes that "
			"event's time",
			(long long)doubts->times_reversed);
}

static void store_cpus(struct loader *loader)
{
	for (size_t i = 1; i < loader->model->cpus.count; i++) {
		const struct cpu_state *cpu = loader->model->cpus.items[i];

		if (!cpu)
			continue;
		row_put_integer(row_start_keyed(&loader->row), cpu->first_time);
		row_put_integer(&loader->row, cpu->last_time);
		loader_append_at(loader, "cpus", cpu->number);
	}
}

static void store_gaps(struct loader *loader)
{
	const struct model *model = loader->model;
	struct row *row = &loader->row;

	for (size_t i = 0; i < model->gaps.count; i++) {
		const struct gap *gap = &model->gaps.items[i];

		row_start(row);
		row_put_integer(row, within_trace(model, gap->start));
		row_put_integer(row, within_trace(model, MAX(gap->extent.end, gap->start)));
		row_put_integer(row, known_or_none(gap->cpu));
		row_put_integer(row, gap->extent.count);
		row_put_text(row, gap_cause_names[gap->extent.cause]);
		loader_append(loader, "gaps");
	}
}

static void put_task_label(struct row *row, const struct task *task, const char *comm)
{
	char label[512], pid[16] = "";

	if (task->pid > 0 && task->pid != task->tid)
		snprintf(pid, sizeof(pid), "/%d", task->pid);
	snprintf(label, sizeof(label), "%.400s[%d%s]", comm ? comm : "", task->tid, pid);
	row_put_text(row, task->tid ? label : "<idle>");
}

static void store_tasks(struct loader *loader)
{
	FOR_EACH_TASK(task, &loader->model->tasks) {
		struct row *row = row_start_keyed(&loader->row);

		row_put_integer(row, task->tid);
		row_put_integer(row, known_or_none(task->pid));
		row_put_text(row, task->comm);
		row_put_integer(row, task->parent ? task->parent->id : NO_VALUE);
		row_put_integer(row, task->fork_time);
		row_put_integer(row, task->exit_time);
		put_task_label(row, task, task->comm);
		loader_append_at(loader, "tasks", task->id);
	}
}

static void store_aliases(struct loader *loader)
{
	const struct task_set *tasks = &loader->model->tasks;
	int64_t id = 0;

	for (const struct alias *alias = tasks->first_alias; alias; alias = alias->next) {
		const char *comm = alias->comm ? alias->comm : alias->task->comm;
		struct row *row = row_start_keyed(&loader->row);

		put_task_label(row, alias->task, comm);
		row_put_text(row, comm);
		row_put_integer(row, known_or_none(alias->task->pid));
		row_put_integer(row, alias->task->id);
		loader_append(loader, "aliases");
		tasks_pass(tasks, ++id);
	}
}

static bool was_recorded(const struct type_table *type_table, const char *pattern)
{
	for (size_t i = 0; i < type_table->types.count; i++)
		if (type_table->types.items[i]->recorded &&
		    span_event_matches(type_table->types.items[i], pattern))
			return true;
	return false;
}

static void put_event_pair(struct row *row, const char *first, const char *second)
{
	char text[256];

	snprintf(text, sizeof(text), "%s%s%s", first ? first : "", first && second ? " and " : "",
		 second ? second : "");
	row_put_text(row, text);
}

static void store_class(struct loader *loader, const struct work_class *class)
{
	const struct type_table *type_table = &loader->trace->type_table;
	const struct span_rule *first = class->rules;
	struct row *row = row_start(&loader->row);
	bool has_runs = false, has_delays = false;

	FOR_EACH_RULE(rule, class) {
		has_delays |= was_recorded(type_table, rule->raise) &&
			      was_recorded(type_table, rule->begin);
		has_runs |= (!rule->begin || was_recorded(type_table, rule->begin)) &&
			    (!rule->end || was_recorded(type_table, rule->end));
	}
	row_put_text(row, class->name);
	put_event_pair(row, first->begin, first->end);
	if (first->raise)
		put_event_pair(row, first->raise, first->begin);
	else
		row_put_null(row);
	row_put_integer(row, has_runs);
	row_put_integer(row, has_delays);
	loader_append(loader, "classes");
}

static void store_classes(struct loader *loader)
{
	FOR_EACH_CLASS(class)
		if (class->rules && class->kind != KIND_HCALL)
			store_class(loader, class);
	if (loader->options->added_class)
		store_class(loader, loader->options->added_class);
}

void load_overview(struct loader *loader)
{
	store_meta(loader);
	store_warnings(loader);
	store_cpus(loader);
	store_gaps(loader);
	store_tasks(loader);
	store_aliases(loader);
	store_classes(loader);
}

void load_memberships(struct loader *loader)
{
	const struct cgroup_set *cgroups = &loader->model->cgroups;

	cgroups_settle(loader->model);
	for (size_t i = 0; i < cgroups->memberships.count; i++) {
		const struct membership *each = &cgroups->memberships.items[i];

		row_put_integer(row_start(&loader->row), each->task->id);
		row_put_integer(&loader->row, each->start);
		row_put_integer(&loader->row, each->end);
		row_put_text(&loader->row, each->path);
		loader_append(loader, "_memberships");
	}
}

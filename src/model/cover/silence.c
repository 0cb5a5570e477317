#include "model/cover/silence.h"

#include "model/timeline.h"

bool silence_has_no_switch(const struct model *model)
{
	const struct type_table *type_table = &model->trace->type_table;

	for (size_t i = 0; i < type_table->types.count; i++)
		if (event_type_is(type_table->types.items[i], "sched:sched_switch") &&
		    model_first_binding(model, type_table->types.items[i]))
			return false;
	return model->has_sched_switch && !model->has_switch_records;
}

static void place_holder(struct model *model, const struct stated_holder *holder)
{
	const struct cpu_list *recorded = model->trace->info.cover.cpus;
	const struct task *known = tasks_latest(&model->tasks, holder->tid);

	if (model_find_cpu(model, holder->cpu) ||
	    (recorded && !cpu_list_has(recorded, holder->cpu)) ||
	    (known && (known->has_run || known->was_woken)))
		return;

	struct cpu_state *cpu = model_cpu(model, holder->cpu);

	cpu->since = model->first_time;
	timeline_presume(model, cpu, tasks_find(model, cpu, holder->tid));
}

/* With no event at all, only the statement tells that a CPU was watched. Its holder is unknown. */
static void add_recorded_cpus(struct model *model)
{
	const struct cpu_list *recorded = model->trace->info.cover.cpus;

	for (int cpu = 0; cpu < (int)model->trace->info.cpu_count; cpu++)
		if ((!recorded || cpu_list_has(recorded, cpu)) && !model_find_cpu(model, cpu))
			model_cpu(model, cpu)->since = model->first_time;
}

void silence_finish(struct model *model)
{
	const struct trace *trace = model->trace;
	bool is_silent = model->cover->spans_period && !model->cpus.count;

	model->follows_switches |= silence_has_no_switch(model);
	if (model->first_time == NO_VALUE && trace->info.stated.period_end)
		model->first_time = model->now = trace->info.stated.period_start;
	if (model->cover->spans_period)
		model->now = MAX(model->now, trace->info.stated.period_end);
	if (model->first_time == NO_VALUE || trace->info.cover.tasks != TASKS_ALL)
		return;
	for (size_t i = 0; model->has_sched_switch && i < trace->info.stated.holders.count; i++)
		place_holder(model, &trace->info.stated.holders.items[i]);
	if (is_silent)
		add_recorded_cpus(model);
}

/*
 * Works out a trace's cover from what the file states and from what its events give away.
 *
 * Tasks. In a whole trace each switch starts from the task that the one before brought in. Where
 * that chain breaks, the breaks are held against the two ways in which tasks get selected:
 *
 *   a pid filter   keeps each switch to or from a chosen task. So two tasks with missing switches
 *                  never trade places, and whoever trades places with one of them is chosen.
 *
 *                      idle>A  A>B  ...  C>A  A>idle      B and C break the chain; A is chosen
 *
 *   perf's -p      keeps each switch from a chosen task. So those that leave are the chosen ones.
 *
 *                      A>B  ...  A>idle  ...  A>C         only A ever leaves; A is chosen
 *
 * If neither fits, the breaks are accidents, and every task counts as recorded.
 *
 * CPUs. A CPU with no event may be unrecorded or merely quiet. It counts as unrecorded once a task
 * is sent to such a CPU, or seems to have run or been woken where nobody saw it. A trace without
 * wakeups cannot show that, so there it is enough that half of the CPUs have no event. A text that
 * does not state the number of CPUs may have silent ones past the highest that it names.
 */
#include <stdlib.h>

#include "model/cover/silence.h"
#include "model/model.h"

/* Signs are frequent if there is one in this many switches. */
#define FREQUENT 20
/* Fewer breaks than this prove no selection of tasks, unless they are frequent. */
#define FEWEST_BREAKS 3

enum selection_of_tasks {
	ALL_TASKS,
	BY_PID_FILTER,
	BY_PERF,
};

/* A key of evidence.visits is the task's id, then the CPU's number, then this bit. */
#define VISIT_IS_SENT 1
#define VISIT_CPU(key) ((int)((uint32_t)(key) >> 1))

void evidence_new_cpu(struct model *model)
{
	const struct trace *trace = model->trace;

	/* The CPU count of a text may be no more than the highest number in it. */
	model->evidence.has_all_cpus =
		++model->evidence.cpus_seen ==
			trace->info.cpu_count - trace->info.offline_cpu_count &&
		!trace->type_table.is_from_text;
}

void evidence_surprise(struct model *model, struct cpu_state *cpu, struct task *found,
		       bool is_proven)
{
	struct task *expected = cpu->switched_in;

	if (cpu->number < 0 || found->tid < 0 || cpu->hotplug.state == HOTPLUG_PARKED ||
	    cpu->hotplug.state == HOTPLUG_ANNOUNCED)
		return;
	if (!expected) {
		/* At a CPU's first switch, the task can only have come from another CPU. */
		if (!is_proven || found->tid == 0 || found->switched_out < model->any_gap_end)
			return;
		is_proven = false;
	} else if (expected->exit_time == NO_VALUE) {
		expected->signs |= SIGN_LOST_DEPARTURE;
		expected->lost_departures++;
		cpu->switched_out->signs |= SIGN_MET_LOST;
	}
	found->signs |= SIGN_LOST_ARRIVAL;
	if (!is_proven) {
		model->evidence.hints++;
		return;
	}
	model->doubts.switches_unchained++;
	model->unchained_at = cpu->unchained_at = cpu->covered_since = model->now;
}

void evidence_visit(struct model *model, struct task *task, int64_t number, bool is_sent)
{
	const struct cpu_state *cpu = model_find_cpu(model, number);

	if (number < 0 || number >= LIMIT_CPUS || (cpu && cpu->first_time != NO_VALUE))
		return;

	uint64_t key = (uint64_t)task->id << 32 | (uint64_t)number << 1 | is_sent;

	map_put(&model->evidence.visits, key, task);
}

void evidence_foreign_tid(struct model *model, const struct task *task, const struct event *event)
{
	struct evidence *evidence = &model->evidence;

	/* A task that is being reaped has no tid left. */
	if (event->tid < 0 || task->tid <= 0)
		return;
	if (event->kind == EVENT_SAMPLE)
		evidence->foreign_events++;
	else
		evidence->foreign_records++;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds the number itself. */
	void *host_tid = (void *)(intptr_t)task->tid;

	if (event->tid)
		map_put(&evidence->found->host_tids, (uint64_t)event->tid, host_tid);
}

void evidence_free(struct evidence *evidence)
{
	map_free(&evidence->visits);
	cover_free(evidence->found);
}

static bool is_frequent(const struct model *model, int64_t count)
{
	return count && count * FREQUENT >= model->evidence.switches;
}

/* Under a pid filter, tasks with missing switches never trade places, and most switches have a
 * chosen task. */
static bool fits_filter(const struct model *model)
{
	FOR_EACH_TASK(task, &model->tasks)
		if ((task->signs & SIGNS_LOST) && (task->signs & SIGN_MET_LOST))
			return false;
	return model->evidence.switches_unvouched * 2 <= model->evidence.switches;
}

/*
 * Under perf's -p the idle task never leaves, and nearly all missing departures are of tasks that
 * are never seen to leave. The rest are of chosen tasks that exit, or whose recording began late.
 */
static bool fits_perf(const struct model *model)
{
	int64_t lost = 0, lost_by_chosen = 0;

	FOR_EACH_TASK(task, &model->tasks) {
		if (!task->tid && (task->signs & SIGN_DEPARTED))
			return false;
		lost += task->lost_departures;
		lost_by_chosen += task->signs & SIGN_DEPARTED ? task->lost_departures : 0;
	}
	return lost_by_chosen * 4 <= lost || model->evidence.has_own_records;
}

static void add_tid(struct map *tids, int32_t tid)
{
	/* A set needs no values, but those of a map may not be NULL. */
	if (tid > 0)
		map_put(tids, (uint64_t)tid, tids);
}

/* Only a pid filter shows a task leave that the file does not list, and that no other forked. */
static bool has_unchosen_departure(const struct model *model)
{
	const struct stated_cover *stated = &model->trace->info.cover;
	SCOPED(map_free) struct map chosen = { 0 };

	for (size_t i = 0; i < stated->tids.count; i++)
		add_tid(&chosen, stated->tids.items[i]);
	FOR_EACH_TASK(task, &model->tasks) {
		if ((task->signs & SIGN_DEPARTED) && !task->parent &&
		    !map_get(&chosen, (uint64_t)task->tid))
			return !model->evidence.found->foreign_records;
	}
	return false;
}

static enum selection_of_tasks find_selection(const struct model *model)
{
	const struct evidence *evidence = &model->evidence;
	int64_t breaks = model->doubts.switches_unchained + evidence->hints;
	/* perf can write the switch records of all tasks beside the samples of a few. */
	bool is_stated = model->trace->info.cover.tasks == TASKS_SOME &&
			 (model->has_sched_switch || !model->has_switch_records);
	bool is_broken = is_stated || breaks >= FEWEST_BREAKS || is_frequent(model, breaks);

	if (fits_perf(model) && model->evidence.has_own_records)
		return BY_PERF;
	if (!is_broken)
		return ALL_TASKS;
	/* A chosen task that only ever trades places with one other leaves the chain whole. */
	if (fits_filter(model) ||
	    (model->trace->info.cover.tids.count && (!breaks || has_unchosen_departure(model))))
		return BY_PID_FILTER;
	if (fits_perf(model))
		return BY_PERF;
	return is_stated && model->doubts.switches_unchained ? BY_PID_FILTER : ALL_TASKS;
}

static void conclude_tasks(struct model *model, struct cover *cover)
{
	const struct stated_cover *stated = &model->trace->info.cover;
	enum selection_of_tasks selection = find_selection(model);
	struct map *tids = &cover->recorded_tids;
	/* The tids in a namespace's records belong to other tasks of the host. */
	unsigned chosen_by_perf = SIGN_DEPARTED | (cover->foreign_records ? 0 : SIGN_OWN_RECORDS);

	cover->some_tasks = selection != ALL_TASKS;
	cover->lacks_switches =
		cover->some_tasks || is_frequent(model, model->doubts.switches_unchained);
	cover->lacks_arrivals =
		selection == BY_PERF && model->has_sched_switch && !model->evidence.has_own_records;
	if (!cover->some_tasks)
		return;
	for (size_t i = 0; selection == BY_PID_FILTER && i < stated->tids.count; i++)
		add_tid(tids, stated->tids.items[i]);
	FOR_EACH_TASK(task, &model->tasks) {
		bool is_chosen =
			selection == BY_PERF
				? task->signs & chosen_by_perf
				: (task->signs & (SIGN_MET_LOST | SIGNS_LOST)) == SIGN_MET_LOST;
		bool is_heir = stated->follows_children && task->parent &&
			       map_get(tids, (uint64_t)task->parent->tid);

		if (is_chosen || is_heir)
			add_tid(tids, task->tid);
	}
}

static bool is_recorded(const struct cover *cover, const struct task *task)
{
	return !cover->some_tasks || map_get(&cover->recorded_tids, (uint64_t)task->tid);
}

/* Fills in the CPUs that are known to be recorded, and counts the others that were online. */
static int64_t list_cpus(const struct model *model, struct cpu_list *list)
{
	const struct trace_info *info = &model->trace->info;
	int64_t unlisted = 0;

	*list = info->cover.cpus ? *info->cover.cpus : (struct cpu_list){ .highest = -1 };
	for (size_t i = 1; i < model->cpus.count; i++) {
		const struct cpu_state *cpu = model->cpus.items[i];

		if (cpu && cpu->first_time != NO_VALUE)
			cpu_list_add(list, cpu->number);
	}
	for (int number = 0; number < MAX((int)info->cpu_count, list->highest); number++)
		unlisted += !cpu_list_has(list, number);
	return unlisted - info->offline_cpu_count;
}

static void conclude_cpus(struct model *model, struct cover *cover)
{
	const struct evidence *evidence = &model->evidence;
	const struct trace *trace = model->trace;
	int64_t silent = list_cpus(model, &cover->cpus);
	/* Without wakeups, a task that sleeps here and runs elsewhere leaves no sign. */
	bool is_blind = model->has_sched_switch && !model->has.wakeups;
	bool is_active = !cover->some_tasks && (is_frequent(model, evidence->wakeups_unseen) ||
						(is_blind && silent >= evidence->cpus_seen));
	bool has_silent_cpus = silent > 0 || (trace->type_table.is_from_text &&
					      !trace->info.text_states_cpu_count &&
					      (is_blind || evidence->cpus_seen == 1));

	if ((!evidence->cpus_seen && !trace->info.stated.period_end) || evidence->has_all_cpus)
		return;
	FOR_EACH_ENTRY(visit, &evidence->visits) {
		const struct task *task = visit->value;

		if (cpu_list_has(&cover->cpus, VISIT_CPU(visit->key)) || !is_recorded(cover, task))
			continue;
		has_silent_cpus = true;
		is_active |= visit->key & VISIT_IS_SENT;
		add_tid(&cover->roaming_tids, task->tid);
	}
	FOR_EACH_TASK(task, &model->tasks) {
		bool ran_unseen = (task->signs & SIGN_RAN_UNSEEN) && is_recorded(cover, task);

		is_active |= ran_unseen;
		if (task->signs & SIGN_CAME_UNSEEN)
			add_tid(&cover->returning_tids, task->tid);
		/* An unbound worker goes wherever there is room, whether or not that shows. */
		if (ran_unseen || task_is_called(task, "kworker/u"))
			add_tid(&cover->roaming_tids, task->tid);
	}
	cover->some_cpus = has_silent_cpus && (is_active || trace->info.cover.cpus);
	if (!cover->some_cpus)
		map_free(&cover->roaming_tids);
}

static int compare_starts(const void *left, const void *right)
{
	const struct gap *a = left, *b = right;

	return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
				    : a->cpu - b->cpu;
}

/* Samples of counters pair with nothing, so the cover changes none of their figures. */
static bool has_only_counters(const struct model *model)
{
	const struct type_table *type_table = &model->trace->type_table;

	for (size_t i = 0; i < type_table->types.count; i++)
		if (type_table->types.items[i]->recorded &&
		    type_table->types.items[i]->is_tracepoint)
			return false;
	for (size_t i = 0; i < model->cpus.count; i++)
		if (model->cpus.items[i] && model->cpus.items[i]->sampled_out)
			return false;
	return !model->has_switch_records;
}

static void conclude_namespace(const struct model *model, struct cover *cover)
{
	const struct evidence *evidence = &model->evidence;
	const struct map *more = &model->trace->host_tids;

	cover->foreign_events = is_frequent(model, evidence->foreign_events);
	cover->foreign_records =
		cover->foreign_events ||
		is_frequent(model, evidence->foreign_records + model->trace->foreign_samples);
	FOR_EACH_ENTRY(entry, more)
		map_put(&cover->host_tids, entry->key, entry->value);
}

/*
 * Rare events, such as stalls for memory, do not show how long the recording ran. Where they span
 * nearly all of it, the rest is not worth a second pass.
 */
static bool has_only_rare_events(const struct model *model, const struct stated_machine *stated)
{
	int64_t period = stated->period_end - stated->period_start;

	return !model->has_sched_switch && !model->has_switch_records &&
	       !has_only_counters(model) &&
	       (model->first_time == NO_VALUE ||
		model->now - model->first_time < period - period / 100);
}

static void conclude_period(const struct model *model, struct cover *cover)
{
	const struct stated_machine *stated = &model->trace->info.stated;

	cover->spans_period = stated->period_end &&
			      (silence_has_no_switch(model) || has_only_rare_events(model, stated));
	cover->first_time = model->first_time == NO_VALUE
				    ? stated->period_start
				    : MIN(model->first_time, stated->period_start);
}

struct cover *cover_conclude(struct model *model)
{
	struct evidence *evidence = &model->evidence;
	struct cover *cover = evidence->found;

	cover->has = model->has;
	conclude_namespace(model, cover);
	conclude_tasks(model, cover);
	conclude_cpus(model, cover);
	conclude_period(model, cover);
	if (!cover->spans_period && !cover->some_cpus && !cover->lacks_switches &&
	    !cover->foreign_records && !cover->outages.count)
		return NULL;
	if (has_only_counters(model)) {
		model->cover = cover;
		return NULL;
	}
	if (cover->outages.count)
		qsort(cover->outages.items, cover->outages.count, sizeof(struct gap),
		      compare_starts);
	evidence->found = NULL;
	return cover;
}

/* What a second reading does with the cover that the first one found. */
#include <stdlib.h>

#include "model/timeline.h"

void cover_free(struct cover *cover)
{
	if (!cover)
		return;
	map_free(&cover->recorded_tids);
	map_free(&cover->roaming_tids);
	map_free(&cover->returning_tids);
	map_free(&cover->host_tids);
	free(cover->outages.items);
	free(cover);
}

void cover_place_task(const struct cover *cover, struct task *task)
{
	uint64_t tid = (uint64_t)task->tid;

	task->unrecorded =
		task->tid < 0 || (cover->some_tasks && !map_get(&cover->recorded_tids, tid));
	task->roams = map_get(&cover->roaming_tids, tid);
	task->returns_unseen = task->roams && map_get(&cover->returning_tids, tid);
}

bool cover_has_cpu(const struct model *model, int64_t number, int64_t time)
{
	const struct cpu_state *cpu = model_find_cpu(model, number);

	if (number < 0 || number >= LIMIT_CPUS || (cpu && time < cpu->offline_until))
		return false;
	return !model->cover->some_cpus || cpu_list_has(&model->cover->cpus, (int)number);
}

int64_t cover_seen_since(const struct model *model, const struct task *task)
{
	const struct cover *cover = model->cover;
	int64_t just_now = model->now - SHORTEST_ABSENCE;

	if (!task)
		return cover->some_cpus || cover->some_tasks ? just_now : 0;
	/* Only its waits can show that a task keeps to the recorded CPUs. */
	if (!cover->some_cpus || !task->tid ||
	    (!task->roams && model->has.wakeups && model->follows_switches))
		return 0;
	return task->on_cpu ? task->slice.start : just_now;
}

/* A gap comes after all events of the nanosecond in which it starts. */
static void announce_outages(struct model *model, int64_t time)
{
	const struct cover *cover = model->cover;

	while (model->outages_announced < cover->outages.count &&
	       cover->outages.items[model->outages_announced].start < time)
		model_add_gap(model, &cover->outages.items[model->outages_announced++]);
}

static int32_t host_tid(const struct cover *cover, int32_t tid, int32_t otherwise)
{
	const void *found = tid > 0 ? map_get(&cover->host_tids, (uint64_t)tid) : NULL;

	return found ? (int32_t)(intptr_t)found : otherwise;
}

/* Inside a pid namespace, every task from outside has the tid 0, as the idle task does. */
static void translate_tids(struct model *model, struct event *event)
{
	const struct cover *cover = model->cover;
	const struct cpu_state *cpu = model_find_cpu(model, event->cpu);
	const struct task *running = cpu ? cpu->switched_in : NULL;
	bool can_be_running = running && !running->unrecorded && event->kind == EVENT_SAMPLE;

	event->tid = can_be_running ? running->tid : host_tid(cover, event->tid, -1);
	event->pid = host_tid(cover, event->pid, event->pid > 0 ? event->pid : -1);
	if (event->kind == EVENT_FORK)
		event->parent_tid = host_tid(cover, event->parent_tid, -1);
	if (event->kind == EVENT_SWITCH)
		event->context_switch.other_tid =
			host_tid(cover, event->context_switch.other_tid, -1);
}

/* Notes the moments at which the recorded tasks may have been off the event's CPU. */
static void watch_presence(struct model *model, const struct event *event)
{
	struct cpu_state *cpu = model_find_cpu(model, event->cpu);

	if (!cpu || cpu->last_time == NO_VALUE)
		return;

	const struct task *task = cpu->current;
	/* Without switches, a pause outside any run is the only sign of an absence. */
	bool was_absent =
		model->follows_switches
			? !task || task->unrecorded
			: !(task && task->top) && event->time - SHORTEST_ABSENCE > cpu->last_time;

	if (was_absent)
		cpu->covered_since = event->time;
}

/* perf stops recording a task when it exits, so its last switch-out never comes. */
static void end_last_slice(struct model *model, struct event *event)
{
	const struct task *task = tasks_latest(&model->tasks, event->tid);
	struct cpu_state *cpu = task ? task->holder : NULL;

	if (!cpu || cpu->number != event->cpu)
		return;
	model_observe(model, event);
	timeline_lose_track(model, cpu, event->time);
	cpu->switched_in = NULL;
}

void cover_prepare(struct model *model, struct event *event)
{
	const struct cover *cover = model->cover;
	bool is_tracepoint = event->kind == EVENT_SAMPLE && event->type->is_tracepoint;

	if (event->kind == EVENT_GAP)
		return;
	announce_outages(model, event->time);
	if (is_tracepoint ? cover->foreign_events : cover->foreign_records)
		translate_tids(model, event);
	if (cover->some_tasks && event->kind == EVENT_EXIT)
		end_last_slice(model, event);
	else if (cover->some_tasks && event->time >= 0)
		watch_presence(model, event);
}

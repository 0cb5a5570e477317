#include "model/trackers/counters.h"

#include <stdlib.h>

#include "model/stacks.h"

/* The running totals of one opened counter, or of one thread's copy of it. */
struct reading {
	uint64_t value;
	int64_t time, enabled, running;
	int32_t only_tid; /* the one thread that it has been read in, or -1 */
};

static void put_count(struct model *model, struct counter_fact *fact, uint64_t value,
		      const struct event_type *type, const struct event_type *leader)
{
	struct counter_set *set = &model->counters;

	if (value >= LIMIT_COUNT) {
		set->impossible++;
		return;
	}
	array_extend_to(&set->types, (size_t)type->index + 1);
	set->types.items[type->index] = (struct counted_type){ type, leader };
	fact->event = type->index + 1;
	fact->estimate = fact->value = (int64_t)value;
	if (fact->running > 0 && fact->enabled > fact->running) {
		double scaled = (double)value * (double)fact->enabled / (double)fact->running;

		fact->estimate = (int64_t)MIN(scaled + 0.5, (double)LIMIT_COUNT);
	}
	set->fact_count++;
	model_emit(model, FACT_COUNTER, fact);
}

static struct reading *find_reading(struct model *model, const struct event *event, uint64_t id)
{
	const uint64_t key[] = { id, event->counters->per_thread ? (uint64_t)event->tid : 0 };
	struct interned *entry = intern(&model->counters.readings, key, sizeof(key));

	if (!entry->data) {
		entry->data = model_alloc(model, sizeof(struct reading));
		((struct reading *)entry->data)->only_tid = event->tid;
	}
	return entry->data;
}

/*
 * A thread's counter for one CPU stays enabled, and does not run, while the thread is on another.
 * That looks like multiplexing, and is not.
 */
static bool thread_was_elsewhere(struct model *model, struct reading *reading,
				 const struct event_type *type, int32_t tid)
{
	struct map *latest = &model->counters.latest_of_thread;
	uint64_t key = (uint64_t)type->index << 32 | (uint32_t)tid;

	if (reading->only_tid != tid)
		reading->only_tid = -1;
	if (reading->only_tid <= 0)
		return false;

	const struct reading *before = map_get(latest, key);

	map_put(latest, key, reading);
	return before && before != reading;
}

static void take_times(struct model *model, struct reading *reading, const struct event *event,
		       const struct event_type *type, struct counter_fact *fact)
{
	int64_t enabled = event->counters->enabled_ns, running = event->counters->running_ns;

	if (enabled < reading->enabled || running < reading->running ||
	    (uint64_t)MAX(enabled, running) >= LIMIT_COUNT)
		return;
	fact->enabled = fact->running = running - reading->running;
	/* Time in which it never ran is made up for by the next reading that has a count. */
	if (!fact->running)
		return;
	if (!thread_was_elsewhere(model, reading, type, event->tid))
		fact->enabled = MAX(enabled - reading->enabled, fact->running);
	reading->enabled = enabled;
	reading->running = running;
}

static void take_reading(struct model *model, const struct cpu_state *cpu, const struct task *task,
			 const struct event *event, const struct counter_value *value,
			 struct counter_fact fact)
{
	struct reading *reading = find_reading(model, event, value->id);
	bool per_thread = event->counters->per_thread;

	/* A new thread with an old tid starts from 0. */
	if (value->value < reading->value || (per_thread && task->fork_time > reading->time))
		*reading = (struct reading){ .only_tid = event->tid };
	/* The count takes in the samples that were lost, so it is not this sample's doing. */
	if (reading->time < cpu->gap_end && event->time >= cpu->gap_end) {
		fact.place = NO_VALUE;
		if (!per_thread)
			fact.task = NO_VALUE;
	}
	take_times(model, reading, event, value->type, &fact);
	put_count(model, &fact, value->value - reading->value, value->type, event->type);
	reading->value = value->value;
	reading->time = event->time;
}

void counters_take(struct model *model, const struct event *event, int64_t seq)
{
	struct counter_set *set = &model->counters;

	if (event->type->is_tracepoint && !event->counters)
		return;

	struct cpu_state *cpu = model_cpu(model, event->cpu);
	const struct task *task = tasks_of_event(model, cpu, event);
	int64_t first_count = set->fact_count + 1;
	struct counter_fact count = {
		.time = event->time,
		.cpu = known_or_none(cpu->number),
		.task = task->id,
		.seq = seq,
		.enabled = NO_VALUE,
		.running = NO_VALUE,
		.place = stacks_find_place(model, event),
	};

	if (!event->counters)
		put_count(model, &count, event->period, event->type, NULL);
	for (uint32_t i = 0; event->counters && i < event->counters->count; i++)
		take_reading(model, cpu, task, event, &event->counters->values[i], count);
	if (!model_wants(model, FACT_SAMPLE))
		return;

	struct sample_fact sample = {
		.time = count.time,
		.cpu = count.cpu,
		.task = count.task,
		.event = event->type->index + 1,
		.seq = count.seq,
		.place = count.place,
		.stack = stacks_find(model, event),
		.first_count = first_count,
		.last_count = set->fact_count,
		.comm = task->comm,
	};

	model_emit(model, FACT_SAMPLE, &sample);
}

void counters_free(struct counter_set *set)
{
	free(set->types.items);
	intern_free(&set->readings);
	map_free(&set->latest_of_thread);
}

#include "model/model.h"

#include <stdlib.h>

#include "base/limits.h"
#include "model/cover/outages.h"
#include "model/timeline.h"
#include "model/trackers/priorities.h"
#include "model/trackers/switches.h"
#include "model/trackers/waits.h"

/* Clocks of different CPUs may disagree by this much. A longer step back is a break. */
#define TOLERATED_STEP_BACK 1000000
#define FEWEST_SKEWED_TIDS 8

/*
 * Each tracker is offered every event type with a blank binding, and sets its `handle` to take the
 * type. Those that take one type are called in this order.
 */
static void (*const trackers[])(struct model *, const struct event_type *, struct binding *) = {
	spans_bind, switches_bind, waits_bind, tasks_bind, priorities_bind, outages_bind,
};

void *model_alloc(struct model *model, size_t size)
{
	void *memory = arena_alloc(&model->arena, size);

	model->out_of_memory |= !memory;
	return memory;
}

const char *model_string(struct model *model, const char *text, size_t size)
{
	struct interned *copy = intern(&model->strings, text, size);

	model->out_of_memory |= !copy;
	return copy ? copy->bytes : NULL;
}

bool model_has_event(const struct model *model, const char *full_name)
{
	const struct type_table *type_table = &model->trace->type_table;

	for (size_t i = 0; i < type_table->types.count; i++)
		if (type_table->types.items[i]->recorded &&
		    event_type_is(type_table->types.items[i], full_name))
			return true;
	return false;
}

struct model *model_create(const struct trace *trace)
{
	static const struct cover whole_machine;
	struct model *model = calloc(1, sizeof(*model));

	if (!model)
		return NULL;
	model->trace = trace;
	model->cover = &whole_machine;
	model->first_time = model->now = NO_VALUE;
	sources_start(model);
	spans_start(model);
	switches_start(model);
	waits_start(model);
	if (!model->out_of_memory)
		return model;
	model_free(model);
	return NULL;
}

void model_set_cover(struct model *model, const struct cover *cover)
{
	model->cover = cover;
	model->is_second_reading = true;
}

struct cpu_state *model_add_cpu(struct model *model, int32_t number)
{
	if (number < 0 || number >= LIMIT_CPUS)
		number = -1;
	if (number < 0 && model->cpus.count && model->cpus.items[0])
		return model->cpus.items[0];

	struct cpu_state *cpu = model_alloc(model, sizeof(*cpu));

	if (!cpu || !array_extend_to(&model->cpus, (size_t)number + 2)) {
		model->out_of_memory = true;
		return NULL;
	}
	cpu->number = number;
	cpu->first_time = cpu->last_time = cpu->since = NO_VALUE;
	cpu->switched_at = cpu->idled_at = cpu->offline_since = NO_VALUE;
	cpu->gap_end = model->all_gap_end;
	if (!tasks_add_for_cpu(model, cpu))
		return NULL;
	return model->cpus.items[number + 1] = cpu;
}

static void break_cpu(struct model *model, struct cpu_state *cpu, int64_t start, int64_t end)
{
	timeline_lose_track(model, cpu, start);
	cpu->gap_end = MAX(cpu->gap_end, end);
	cpu->switched_in = NULL;
}

void model_add_gap(struct model *model, const struct gap *gap)
{
	struct gap *copy = array_push(&model->gaps);
	int64_t start = MIN(gap->start, model->now), end = gap->extent.end;

	if (!copy) {
		model->out_of_memory = true;
		return;
	}
	*copy = *gap;
	/* Throttling pauses a counter's samples. Tracepoints go on. */
	if (gap->extent.cause == GAP_THROTTLED)
		return;
	/* Nothing runs on an offline CPU, so it hides nothing that concerns the others. */
	if (gap->extent.cause != GAP_OFFLINE)
		model->any_gap_end = MAX(model->any_gap_end, end);
	if (gap->cpu >= 0) {
		struct cpu_state *cpu = model_cpu(model, gap->cpu);

		if (cpu)
			break_cpu(model, cpu, start, end);
		return;
	}
	model->all_gap_end = MAX(model->all_gap_end, end);
	for (size_t i = 0; i < model->cpus.count; i++)
		if (model->cpus.items[i])
			break_cpu(model, model->cpus.items[i], start, end);
}

static void feed_gap(struct model *model, const struct event *event)
{
	model_add_gap(model, &(struct gap){ event->time, event->cpu, event->gap });

	struct cpu_state *cpu = model_find_cpu(model, event->cpu);

	/* Toward the end of such a gap the CPU is back, and tasks may run there unseen. */
	if (cpu && event->gap.cause == GAP_OFFLINE) {
		cpu->offline_until = event->gap.end;
		model->offline_until = MAX(model->offline_until, event->gap.end);
	}
}

static void hold_time(struct model *model, struct event *event)
{
	model->doubts.times_reversed++;
	if (model->now - event->time > TOLERATED_STEP_BACK) {
		/* Its true time is lost, so it must pair with nothing. */
		struct cpu_state *cpu = model_cpu(model, event->cpu);

		model->any_gap_end = MAX(model->any_gap_end, model->now + 1);
		if (cpu)
			break_cpu(model, cpu, model->now, model->now + 1);
	}
	event->time = model->now;
}

/* Notes that something happened, and gives the CPU where it did. */
static inline struct cpu_state *observe(struct model *model, struct event *event)
{
	if (unlikely(event->time < 0 || event->time >= LIMIT_TIME))
		event->time = 0;
	if (unlikely(event->time < model->now))
		hold_time(model, event);

	struct cpu_state *cpu = model_cpu(model, event->cpu);

	if (unlikely(!cpu))
		return NULL;
	if (unlikely(cpu->first_time == NO_VALUE)) {
		if (model->first_time == NO_VALUE)
			model->first_time = event->time;
		cpu->first_time = event->time;
		cpu->since = model->first_time;
		if (cpu->number >= 0)
			evidence_new_cpu(model);
	}
	model->now = cpu->last_time = event->time;
	return cpu;
}

struct cpu_state *model_observe(struct model *model, struct event *event)
{
	return observe(model, event);
}

/* Takes the events of a type that has several bindings, so that the others pay for no loop. */
static void handle_each(struct model *model, const struct binding *first, struct cpu_state *cpu,
			const struct event *event)
{
	for (const struct binding *binding = first->next; binding; binding = binding->next)
		binding->handle(model, binding, cpu, event);
}

void model_bind(struct model *model, const struct event_type *type, const struct binding *wanted)
{
	struct binding *first = model->bindings.items[type->index], **link = &first->next;

	while (*link)
		link = &(*link)->next;
	if (!wanted->handle || !(*link = model_alloc(model, sizeof(**link))))
		return;
	**link = *wanted;
	first->handle = link == &first->next ? wanted->handle : handle_each;
	first->detail = wanted->detail;
	memcpy(first->fields, wanted->fields, sizeof(first->fields));
}

static struct binding *add_bindings(struct model *model, const struct event *event)
{
	struct binding *first = model_alloc(model, sizeof(*first));

	if (!first || !array_extend_to(&model->bindings, (size_t)event->type->index + 1)) {
		model->out_of_memory = true;
		return NULL;
	}
	first->origin = event->origin;
	model->bindings.items[event->type->index] = first;
	for (size_t i = 0; i < ARRAY_SIZE(trackers); i++) {
		struct binding wanted = { 0 };

		trackers[i](model, event->type, &wanted);
		model_bind(model, event->type, &wanted);
	}
	return first;
}

static inline void feed_sample(struct model *model, struct event *event)
{
	struct cpu_state *cpu = observe(model, event);
	uint32_t index = event->type->index;
	struct binding *binding =
		index < model->bindings.count ? model->bindings.items[index] : NULL;

	if (unlikely(!cpu || (!binding && !(binding = add_bindings(model, event)))))
		return;
	binding->count++;
	if (likely(binding->handle && event->origin == binding->origin)) {
		binding->handle(model, binding, cpu, event);
		return;
	}
	binding->repeats += binding->handle != NULL;
	/* The task must exist whether or not the event is stored, so that the ids never differ. */
	tasks_of_event(model, cpu, event);
}

static void feed_record(struct model *model, const struct event *event)
{
	tasks_take_record(model, event);
	if (model->trace->options.stacks)
		mappings_take_record(model, event);
}

void model_feed(struct model *model, struct event *event)
{
	struct cpu_state *cpu;

	if (unlikely(model->is_second_reading))
		cover_prepare(model, event);
	if (likely(event->kind == EVENT_SAMPLE))
		feed_sample(model, event);
	else if (event->kind == EVENT_GAP)
		feed_gap(model, event);
	else if (event->kind != EVENT_SWITCH)
		feed_record(model, event);
	else if ((cpu = observe(model, event)))
		switches_take_record(model, cpu, event);
}

bool model_is_skewed(const struct model *model)
{
	const struct doubts *doubts = &model->doubts;

	/* Where switches are missing, tids contradict them with no skew at all. */
	return !model->cover->some_tasks && doubts->tids_contradicted >= FEWEST_SKEWED_TIDS &&
	       doubts->tids_contradicted * 100 >= doubts->tids_checked;
}

void model_finish(struct model *model)
{
	for (size_t i = 0; i < model->cpus.count; i++) {
		struct cpu_state *cpu = model->cpus.items[i];

		if (cpu)
			timeline_finish(model, cpu);
	}
	spans_finish(model);
	waits_finish(model);
	priorities_finish(model);
	outages_finish(model);
	tasks_finish(model);
	sources_finish(model);
}

void model_free(struct model *model)
{
	if (!model)
		return;
	spans_free(&model->spans);
	map_free(&model->tasks.by_tid);
	free(model->tasks.all.items);
	free(model->tasks.aliases.items);
	intern_free(&model->sources.by_key);
	free(model->sources.all.items);
	intern_free(&model->stacks);
	free(model->stack_list.items);
	buffer_free(&model->frames);
	mappings_free(&model->mappings);
	counters_free(&model->counters);
	intern_free(&model->strings);
	free(model->cpus.items);
	free(model->bindings.items);
	free(model->gaps.items);
	evidence_free(&model->evidence);
	arena_free(&model->arena);
	free(model);
}

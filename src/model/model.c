#include "model/model.h"

#include <stdlib.h>

#include "base/limits.h"
#include "model/classes/class_trackers.h"
#include "model/cover/silence.h"
#include "model/timeline.h"
#include "model/trackers/absences.h"
#include "model/trackers/priorities.h"
#include "model/trackers/switches.h"
#include "model/trackers/waits.h"

/* Clocks of different CPUs may disagree by this much. A longer step back is a break. */
#define TOLERATED_STEP_BACK 1000000
#define FEWEST_SKEWED_TIDS 8

static bool has_event(const struct model *model, const char *full_name)
{
	const struct type_table *type_table = &model->trace->type_table;

	for (size_t i = 0; i < type_table->types.count; i++)
		if (type_table->types.items[i]->recorded &&
		    event_type_is(type_table->types.items[i], full_name))
			return true;
	return false;
}

struct model *model_create(const struct trace *trace, const struct cover *cover)
{
	static const struct cover whole_machine;
	struct model *model = allocate(1, sizeof(*model));

	model->trace = trace;
	model->cover = cover ? cover : &whole_machine;
	model->is_second_reading = cover;
	model->evidence.found = allocate(1, sizeof(struct cover));
	model->first_time = model->now =
		model->cover->spans_period ? model->cover->first_time : NO_VALUE;
	model->has_sched_switch = has_event(model, "sched:sched_switch");
	model->has = model->cover->has;
	model->has.migrations |= has_event(model, "sched:sched_migrate_task");
	model->has.sched_waking |= has_event(model, "sched:sched_waking");
	model->has.wakeups |= model->has.sched_waking || has_event(model, "sched:sched_wakeup");
	sources_start(model);
	FOR_EACH_CLASS(class)
		spans_add_class(model, class);
	return model;
}

struct cpu_state *model_add_cpu(struct model *model, int32_t number)
{
	if (number < 0 || number >= LIMIT_CPUS)
		number = -1;
	if (number < 0 && model->cpus.count && model->cpus.items[0])
		return model->cpus.items[0];

	struct cpu_state *cpu = model_alloc(model, sizeof(*cpu));

	array_extend_to(&model->cpus, (size_t)number + 2);
	cpu->number = number;
	cpu->first_time = cpu->last_time = cpu->since = NO_VALUE;
	cpu->switched_at = cpu->idled_at = NO_VALUE;
	cpu->gap_end = model->all_gap_end;
	tasks_add_for_cpu(model, cpu);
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
	int64_t start = MIN(gap->start, model->now), end = gap->extent.end;

	*array_push(&model->gaps) = *gap;
	/* Throttling pauses a counter's samples. Tracepoints go on. */
	if (gap->extent.cause == GAP_THROTTLED)
		return;
	/* Nothing runs on an offline CPU, so it hides nothing that concerns the others. */
	if (gap->extent.cause != GAP_OFFLINE)
		model->any_gap_end = MAX(model->any_gap_end, end);
	if (gap->cpu >= 0) {
		struct cpu_state *cpu = model_cpu(model, gap->cpu);

		break_cpu(model, cpu, start, end);
		if (gap->hides_tasks) {
			cpu->offline_until = end;
			model->offline_until = MAX(model->offline_until, end);
		}
		return;
	}
	model->all_gap_end = MAX(model->all_gap_end, end);
	for (size_t i = 0; i < model->cpus.count; i++)
		if (model->cpus.items[i])
			break_cpu(model, model->cpus.items[i], start, end);
}

static void hold_time(struct model *model, struct event *event)
{
	model->doubts.times_reversed++;
	if (model->now - event->time > TOLERATED_STEP_BACK) {
		/* Its true time is lost, so it must pair with nothing. */
		model->any_gap_end = MAX(model->any_gap_end, model->now + 1);
		break_cpu(model, model_cpu(model, event->cpu), model->now, model->now + 1);
	}
	event->time = model->now;
}

inline struct cpu_state *model_observe(struct model *model, struct event *event)
{
	if (unlikely(event->time < 0 || event->time >= LIMIT_TIME))
		event->time = 0;
	if (unlikely(event->time < model->now))
		hold_time(model, event);

	struct cpu_state *cpu = model_cpu(model, event->cpu);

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
	*link = model_alloc(model, sizeof(**link));
	**link = *wanted;
	first->handle = link == &first->next ? wanted->handle : handle_each;
	first->detail = wanted->detail;
	first->variant = wanted->variant;
	memcpy(first->fields, wanted->fields, sizeof(first->fields));
}

struct binding binding_for(const struct tracked_event *tracked, const struct event_type *type)
{
	struct binding binding = { .handle = tracked->handle, .variant = tracked->variant };

	for (size_t i = 0; i < BINDING_FIELDS; i++) {
		binding.fields[i] = event_type_field(type, tracked->integers[i], FIELD_INTEGER);
		if (!binding.fields[i])
			binding.fields[i] = event_type_field(type, tracked->texts[i], FIELD_TEXT);
	}
	return binding;
}

/* Trackers that take the same type are called in the order in which they are bound here. */
static struct binding *add_bindings(struct model *model, const struct event *event)
{
	static const struct tracked_event *const trackers[] = {
		waits_events, tasks_events, cgroups_events, priorities_events, outages_events,
	};
	const struct event_type *type = event->type;
	struct binding *first = model_alloc(model, sizeof(*first));

	first->origin = event->origin;
	array_extend_to(&model->bindings, (size_t)type->index + 1);
	model->bindings.items[type->index] = first;
	spans_bind(model, type);
	class_trackers_bind(model, type);
	switches_bind(model, type);
	for (size_t i = 0; i < ARRAY_SIZE(trackers); i++) {
		for (const struct tracked_event *each = trackers[i]; each->name; each++) {
			if (event_type_is(type, each->name)) {
				struct binding wanted = binding_for(each, type);

				model_bind(model, type, &wanted);
			}
		}
	}
	throttles_bind(model, type);
	return first;
}

static inline void feed_sample(struct model *model, struct event *event)
{
	struct cpu_state *cpu = model_observe(model, event);
	struct binding *binding = model_first_binding(model, event->type);

	if (unlikely(!binding))
		binding = add_bindings(model, event);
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
	if (unlikely(model->is_second_reading))
		cover_prepare(model, event);
	if (likely(event->kind == EVENT_SAMPLE))
		feed_sample(model, event);
	else if (event->kind == EVENT_GAP)
		model_add_gap(model, &(struct gap){ event->time, event->cpu, event->gap,
						    event->gap.cause == GAP_OFFLINE });
	else if (event->kind == EVENT_SWITCH)
		switches_take_record(model, model_observe(model, event), event);
	else
		feed_record(model, event);
}

void model_count_unheeded(struct model *model, const struct unheeded_events *unheeded)
{
	if (!unheeded->left_out)
		return;

	struct binding *binding = model_first_binding(model, unheeded->type);

	if (!binding)
		binding = add_bindings(model, &(struct event){ .type = unheeded->type });
	binding->count += unheeded->left_out;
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
	silence_finish(model);
	for (size_t i = 0; i < model->cpus.count; i++)
		if (model->cpus.items[i])
			timeline_finish(model, model->cpus.items[i]);
	spans_finish(model);
	class_trackers_finish(model);
	waits_finish(model);
	absences_finish(model);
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
	class_trackers_free(model);
	tasks_free(&model->tasks);
	intern_free(&model->sources.by_key);
	free(model->sources.all.items);
	free(model->sources.of_pairs.items);
	intern_free(&model->stacks);
	free(model->stack_list.items);
	buffer_free(&model->frames);
	cgroups_free(&model->cgroups);
	mappings_free(&model->mappings);
	throttles_free(&model->throttles);
	counters_free(&model->counters);
	intern_free(&model->strings);
	free(model->cpus.items);
	free(model->bindings.items);
	free(model->gaps.items);
	evidence_free(&model->evidence);
	arena_free(&model->arena);
	free(model);
}

#include "model/spans/span_fact.h"

#include "model/stacks.h"

struct source *span_fact_source(struct model *model, const struct work_class *class,
				const char *name, int64_t number, uint64_t address)
{
	const struct source wanted = {
		.class = class->name,
		.prefix = class->prefix,
		.name = name ? model_string(model, name, strlen(name)) : NULL,
		.number = number,
		.address = address,
	};

	return sources_find(model, &wanted);
}

void span_fact_start(struct span_fact *fact, int64_t time, int64_t cpu, int64_t source)
{
	fact->time = time;
	fact->cpu = cpu;
	fact->source = source;
	fact->missing = MISSING_NOTHING;
	fact->task = fact->stack = fact->repeated = NO_VALUE;
	fact->duration = fact->self = fact->delay = fact->result = fact->holder = NO_VALUE;
}

void span_fact_begin(struct span_fact *fact, struct model *model, struct cpu_state *cpu,
		     const struct event *event, int64_t source)
{
	span_fact_start(fact, event->time, known_or_none(cpu->number), source);
	fact->task = tasks_of_event(model, cpu, event)->id;
	if (event->stack.depth)
		fact->stack = stacks_find(model, event);
}

bool span_fact_is_unbroken(const struct model *model, int64_t start, const struct task *task)
{
	return start >= MAX(model->any_gap_end, cover_seen_since(model, task));
}

void span_fact_end(struct span_fact *fact, struct model *model, int64_t time)
{
	fact->duration = time - fact->time;
	model_emit(model, FACT_SPAN, fact);
}

void span_fact_lacks(struct span_fact *fact, struct model *model, enum missing_end missing)
{
	fact->missing = missing;
	fact->duration = fact->self = NO_VALUE;
	model_emit(model, FACT_SPAN, fact);
}

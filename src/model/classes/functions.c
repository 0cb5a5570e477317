/*
 * function_graph gives a call's duration with its exit, so an exit is enough. The span engine pairs
 * it with its entry for the sake of the self time, and of the name, which text may leave out.
 *
 *   line                     reported
 *            | a() {
 *   2.000 us |   b();        b, for 2 us: a call with none inside is one line of text
 *   5.000 us | }             a, for 5 us, with a self time of 3
 *   9.000 us | } (c)         c, for 9 us. It began before the trace, so its self time is unknown
 *
 * A call has no result, since the kernel traces a value even for a function that returns none.
 */
#include "model/classes/class_trackers.h"
#include "model/spans/span_fact.h"

/* The indexes into binding->fields. */
enum call_field {
	CALL_FUNCTION,
	CALL_TIME,
	CALL_RETURN_TIME,
	CALL_DURATION,
	CALL_IS_LEAF,
};

static const struct source *function_source(struct model *model, const struct work_class *class,
					    const struct field *field, const struct event *event)
{
	const char *name = NULL;
	uint64_t address = 0;
	size_t size;

	if (field && field->kind == FIELD_TEXT && (name = field_bytes(field, event, &size)))
		name = model_string(model, name, size);
	else if (field && field->kind == FIELD_INTEGER && field_integer(field, event) != NO_VALUE)
		address = load_unsigned(event->payload + field->offset, field->size, field->swap);

	struct source *source = span_fact_source(model, class, name, NO_VALUE, address);

	source->self_known = true;
	return source;
}

static int64_t duration_of(const struct binding *binding, const struct event *event)
{
	int64_t start = field_integer(binding->fields[CALL_TIME], event);
	int64_t end = field_integer(binding->fields[CALL_RETURN_TIME], event);
	int64_t duration = start >= 0 && end >= start
				   ? end - start
				   : field_integer(binding->fields[CALL_DURATION], event);

	return duration >= 0 && duration < LIMIT_TIME ? duration : NO_VALUE;
}

static void take_call(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		      const struct event *event)
{
	const struct work_class *class = ((const struct class_state *)binding->detail)->class;
	const struct source *source =
		function_source(model, class, binding->fields[CALL_FUNCTION], event);
	struct span_edge edge = SPAN_EDGE_EMPTY;
	bool is_exit = binding->variant;

	edge.rule = class->rules;
	edge.source = source->id;
	edge.duration = duration_of(binding, event);
	if (!is_exit)
		spans_begin(model, cpu, event, &edge);
	if (!is_exit && edge.duration == NO_VALUE &&
	    field_integer(binding->fields[CALL_IS_LEAF], event) != 1)
		return;
	edge.may_end_any = !source->name && !source->address;
	edge.is_untimed = !is_exit || model->trace->info.clock_is_not_time;
	spans_end(model, cpu, event, &edge);
}

#define CALL_FIELDS                                                                                \
	.integers = { "func", "calltime", "rettime", "duration_ns", "is_leaf" },                   \
	.texts[CALL_FUNCTION] = "func"

static const struct tracked_event events[] = {
	{ "ftrace:funcgraph_entry", take_call, CALL_FIELDS },
	{ "ftrace:fgraph_retaddr_entry", take_call, CALL_FIELDS },
	{ "ftrace:funcgraph_exit", take_call, CALL_FIELDS, .variant = true },
	{ 0 },
};

const struct class_tracker function_tracker = { "function", events, sizeof(struct class_state),
						NULL, NULL };

/* Ties the rules of the classes to the event types of a trace. */
#include <fnmatch.h>
#include <stdlib.h>

#include "base/suggest.h"
#include "model/spans/span_binding.h"

void spans_add_class(struct model *model, const struct work_class *class)
{
	FOR_EACH_RULE(rule, class) {
		struct rule_state *state = model_alloc(model, sizeof(*state));

		state->class = class;
		state->rule = rule;
		*array_push(&model->spans.rules) = state;
	}
}

bool span_event_matches(const struct event_type *type, const char *pattern)
{
	const char *colon = pattern ? strchr(pattern, ':') : NULL;

	if (!colon)
		return pattern && !strcmp(type->name, pattern);
	if (!strchr(pattern, '*'))
		return event_type_is(type, pattern) || !strcmp(type->name, pattern);
	if (type->system)
		return !fnmatch(pattern, type->full_name, 0);
	if (fnmatch(colon + 1, type->name, 0) != 0)
		return false;
	/* With no system and no start of a name to go by, x86's vectors are known by their field.
	 */
	return colon[1] != '*' ||
	       (event_type_field(type, "vector", FIELD_INTEGER) && !strstr(type->name, "kvm"));
}

/* An event that lacks a field of the key is left alone. */
static void bind_event(struct model *model, struct rule_state *state, const struct event_type *type,
		       event_handler *handle, bool is_end)
{
	const struct span_rule *rule = state->rule;
	struct span_binding *detail = model_alloc(model, sizeof(*detail));
	struct binding binding = { .handle = handle, .detail = detail };
	struct error ignored;

	*detail = (struct span_binding){ .state = state, .class = state->class, .rule = rule };
	if (span_key_bind(detail, type, is_end, &ignored) < 0)
		return;

	const struct field *key = event_type_field(type, rule->key, FIELD_INTEGER);

	if (key && state->class->kind != KIND_SPAN) {
		binding.fields[KEY] = key;
		detail->key_end =
			key->size == sizeof(uint32_t) && !key->swap ? key->offset + key->size : 0;
	}
	binding.fields[RESULT] = event_type_field(type, rule->result, FIELD_INTEGER);
	binding.fields[NO_RESULT] = event_type_field(type, rule->no_result_if.field, FIELD_INTEGER);
	binding.fields[DURATION] = event_type_field(type, rule->duration, FIELD_INTEGER);
	binding.fields[TIMER_CLOCK] = event_type_field(
		type, handle == raises_add_by_key ? "expires" : "now", FIELD_INTEGER);
	span_source_bind(model, type, &binding, is_end);
	model_bind(model, type, &binding);
}

void spans_bind(struct model *model, const struct event_type *type)
{
	for (size_t i = 0; i < model->spans.rules.count; i++) {
		struct rule_state *state = model->spans.rules.items[i];
		const struct span_rule *rule = state->rule;

		if (state->class->has_tracker)
			continue;
		/* An event that is both ends one span before it begins the next. */
		if (span_event_matches(type, rule->end))
			bind_event(model, state, type, span_handler_for(model, state, true), true);
		if (span_event_matches(type, rule->raise))
			bind_event(model, state, type,
				   rule->raise_rule == RAISE_FIRST_ON_CPU ? raises_add_on_cpu
									  : raises_add_by_key,
				   false);
		if (span_event_matches(type, rule->begin))
			bind_event(model, state, type, span_handler_for(model, state, false),
				   false);
	}
}

const struct binding *span_edge_bind(struct model *model, const struct span_edge *edge)
{
	struct rule_state **each = model->spans.rules.items;

	while ((*each)->rule != edge->rule)
		each++;

	struct rule_state *state = *each;

	if (!state->for_edges) {
		struct span_binding *detail = model_alloc(model, sizeof(*detail));

		*detail = (struct span_binding){ state, state->class, state->rule,
						 .is_per_task = state->rule->scope == SCOPE_TASK };
		state->for_edges = model_alloc(model, sizeof(*state->for_edges));
		state->for_edges->detail = detail;
	}
	((struct span_binding *)state->for_edges->detail)->edge = edge;
	return state->for_edges;
}

/* Gives the one recorded type that a user means by @name, or NULL. */
static const struct event_type *find_event(const struct model *model, const char *name,
					   struct error *err)
{
	const struct type_table *table = &model->trace->type_table;
	struct suggestion suggestion = { .typed = name };
	const struct event_type *found = NULL, *other = NULL;

	for (size_t i = 0; i < table->types.count; i++) {
		const struct event_type *type = table->types.items[i];

		if (!type->recorded && !model_first_binding(model, type))
			continue;
		suggestion_offer(&suggestion, strchr(name, ':') ? type->full_name : type->name);
		if (!strchr(name, '*') && span_event_matches(type, name))
			*(found ? &other : &found) = type;
	}
	if (!found)
		suggestion_explain(&suggestion, "event", err);
	buffer_free(&suggestion.all);
	if (other)
		error_format(err, "%s could be %s or %s", name, found->full_name, other->full_name);
	return other ? NULL : found;
}

static int check_event(const struct model *model, const struct span_rule *rule, bool is_end,
		       struct error *err)
{
	const char *name = is_end ? rule->end : rule->begin, *field = rule->name_field;
	const struct event_type *type = find_event(model, name, err);
	struct span_binding detail = { .rule = rule };

	if (!type)
		return -1;
	if (model_first_binding(model, type) && model_first_binding(model, type)->repeats)
		return error_set(err,
				 "%s was recorded more than once, so it would pair with its copies",
				 name);
	if (!is_end && field && !span_value_find(type, field, strlen(field)).from)
		span_value_lacking(type, field, strlen(field), err);
	else if (span_key_bind(&detail, type, is_end, err) == 0)
		return 0;
	return error_prefix(err, "%s", name);
}

int spans_check_class(const struct model *model, const struct work_class *class, struct error *err)
{
	FOR_EACH_RULE(rule, class)
		if (check_event(model, rule, false, err) < 0 ||
		    check_event(model, rule, true, err) < 0)
			return -1;
	return 0;
}

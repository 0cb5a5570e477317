/* Works out which source a span belongs to, from the fields of its events. */
#include <inttypes.h>
#include <stdio.h>

#include "base/parse.h"
#include "event/print/format.h"
#include "model/classes/lock_names.h"
#include "model/spans/span_binding.h"

static const struct field *integer_or_text(const struct event_type *type, const char *name)
{
	const struct field *field = event_type_field(type, name, FIELD_INTEGER);

	return field ? field : event_type_field(type, name, FIELD_TEXT);
}

static void read_number_names(struct model *model, const struct event_type *type,
			      struct span_binding *detail)
{
	struct value_name names[MOST_NAMED_NUMBERS];
	size_t count = print_format_value_names(type, names, ARRAY_SIZE(names));

	for (size_t i = 0; i < count; i++)
		if (names[i].value < MOST_NAMED_NUMBERS)
			detail->number_names[names[i].value] =
				model_string(model, names[i].name, strlen(names[i].name));
}

/* The kernel keeps many an address in an unsigned long, which it casts only to print it. */
static bool is_pointer(const struct event_type *type, struct span_value value)
{
	if (value.from != FROM_FIELD || value.field->kind != FIELD_INTEGER)
		return value.from == FROM_IP;

	char cast[80];
	int size = snprintf(cast, sizeof(cast), "*)REC->%s", value.field->name);
	const char *at = type->print_format ? strstr(type->print_format, cast) : NULL;

	return value.field->is_pointer ||
	       (at && (size_t)size < sizeof(cast) && (!at[size] || strchr(",) \n", at[size])));
}

void span_source_bind(struct model *model, const struct event_type *type, struct binding *binding,
		      bool is_end)
{
	struct span_binding *detail = binding->detail;
	const struct span_rule *rule = detail->rule;
	const char *last_word = strrchr(type->name, '_');

	binding->fields[NUMBER] = integer_or_text(type, rule->number);
	binding->fields[FUNCTION] = integer_or_text(type, rule->function);
	if (!rule->name)
		binding->fields[NAME] = integer_or_text(type, rule->name_field);
	else if (rule->name_field && (!is_end || !rule->begin))
		detail->suffix = span_value_find(type, rule->name_field, strlen(rule->name_field));
	detail->suffix_is_pointer = is_pointer(type, detail->suffix);

	if (rule->name)
		detail->name = model_string(model, rule->name, strlen(rule->name));
	else if (!rule->number_names && !rule->name_field && !rule->function && last_word)
		detail->name = model_string(model, type->name, (size_t)(last_word - type->name));
	/* An hcall's format may name its results too, so only the catalogue names hcalls. */
	else if (rule->number_names && detail->class->kind != KIND_HCALL)
		read_number_names(model, type, detail);
}

/* A text trace may give a number by its name. */
static int64_t number_in_text(const struct span_rule *rule, const struct field *field,
			      const struct event *event)
{
	size_t size;
	const char *text = field_bytes(field, event, &size);
	char name[64];
	int64_t number;

	snprintf(name, sizeof(name), "%.*s", (int)MIN(size, sizeof(name)), text ? text : "");
	if (rule->number_names && number_of_name(rule->number_names, name, &number))
		return number;
	return parse_integer(name, &number) ? number : NO_VALUE;
}

static const char *name_for_number(const struct span_binding *detail, int64_t number)
{
	if ((uint64_t)number < MOST_NAMED_NUMBERS && detail->number_names[number])
		return detail->number_names[number];
	return name_of_number(detail->rule->number_names, number);
}

static bool has_name(const struct source *source, const char *name, size_t size)
{
	if (source->name == name || !source->name || !name)
		return source->name == name;
	return !strncmp(source->name, name, size) && !source->name[size];
}

/* @name is @size bytes long. If it is NULL, the rule's own names stand in. */
static struct source *find_source(struct model *model, const struct span_binding *detail,
				  const char *name, size_t size, int64_t number, uint64_t address)
{
	const struct span_rule *rule = detail->rule;

	if (!name) {
		name = rule->number_names ? name_for_number(detail, number) : detail->name;
		size = name ? strlen(name) : 0;
	}

	const struct source wanted = {
		.class = rule->host_class ? rule->host_class : detail->class->name,
		.prefix = detail->class->prefix,
		.name = name ? model_string(model, name, size) : NULL,
		.number = number,
		.address = address,
		/* Its self time, if it has one, does not rest on the timeline. */
		.self_known = detail->class->kind == KIND_SPAN && rule->repeat == REPEAT_NESTS,
	};

	return sources_find(model, &wanted);
}

/* An address inside a symbol keeps its digits, since the symbol alone would merge it with others.
 */
static void put_address(const struct model *model, uint64_t address, struct buffer *out)
{
	const char *name = kernel_symbol_at(model, address, false);
	const char *before;
	size_t start = out->size;

	if (!name) {
		buffer_printf(out, "0x%" PRIx64, address);
		return;
	}
	buffer_put_text(out, name);
	before = kernel_symbol_at(model, address - 1, false);
	if (before && !strcmp(before, buffer_text(out) + start))
		buffer_printf(out, "@0x%" PRIx64, address);
}

/* Gives the source whose name has a value of the event after a colon. */
static struct source *source_with_suffix(struct model *model, const struct span_binding *detail,
					 struct cpu_state *cpu, const struct event *event,
					 int64_t number)
{
	const struct field *field = detail->suffix.field;
	struct buffer *name = &model->spans.name;
	bool is_address =
		detail->suffix_is_pointer && (!field || field_integer(field, event) != NO_VALUE);
	uint64_t address =
		!is_address ? 0
		: field ? load_unsigned(event->payload + field->offset, field->size, field->swap)
			: event->ip;
	struct source *source = is_address ? map_get(&detail->state->by_pointer, address) : NULL;

	if (source)
		return source;
	name->size = 0;
	buffer_printf(name, "%s:", detail->rule->name);
	if (is_address && !map_get(&model->trace->kernel_strings, address))
		put_address(model, address, name);
	else
		span_value_put(model, detail->suffix, cpu, event, name);
	source =
		find_source(model, detail, buffer_text(name), strlen(buffer_text(name)), number, 0);
	if (is_address)
		map_put(&detail->state->by_pointer, address, source);
	return source;
}

int64_t span_source(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		    const struct event *event)
{
	struct span_binding *detail = binding->detail;

	if (unlikely(detail->edge))
		return detail->edge->source;

	const struct field *const *fields = binding->fields;
	const struct field *field = fields[NAME] ? fields[NAME] : fields[FUNCTION];
	int64_t number = unlikely(fields[NUMBER] && fields[NUMBER]->kind == FIELD_TEXT)
				 ? number_in_text(detail->rule, fields[NUMBER], event)
				 : field_integer(fields[NUMBER], event);
	const char *name = NULL;
	uint64_t address = 0;
	size_t size = 0;

	if (field && field->kind == FIELD_TEXT) {
		name = field_bytes(field, event, &size);
	} else if (field_is_present(field, event)) {
		address = load_unsigned(event->payload + field->offset, field->size, field->swap);
		name = fields[NAME] ? map_get(&model->trace->kernel_strings, address) : NULL;
		size = name ? strlen(name) : 0;
	} else if (unlikely(detail->suffix.from)) {
		return source_with_suffix(model, detail, cpu, event, number)->id;
	}

	struct source **recent =
		&detail->state->recent[((uint64_t)number + (address >> 4)) % SOURCE_CACHE_SIZE];

	/* An irq's exit has no name, so it goes to the handler last seen with that number. */
	if (unlikely(!*recent || (*recent)->number != number || (*recent)->address != address ||
		     (field ? !has_name(*recent, name, size)
			    : detail->name && (*recent)->name != detail->name)))
		*recent = find_source(model, detail, name, size, number, address);
	if (!field && fields[KEY] && fields[KEY] == fields[NUMBER] &&
	    (uint64_t)number < SOURCE_CACHE_SIZE)
		detail->source_of_key[number] = (*recent)->id;
	return (*recent)->id;
}

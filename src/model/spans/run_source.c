/* Which source a run belongs to, from the fields of its events. */
#include "event/format_text.h"
#include "model/spans/run_binding.h"

static const struct field *text_or_address(const struct event_type *type, const char *name)
{
	const struct field *field = event_type_field(type, name, FIELD_INTEGER);

	return field ? field : event_type_field(type, name, FIELD_TEXT);
}

static void name_numbers(struct model *model, const struct event_type *type,
			 struct run_binding *run)
{
	struct value_name names[SOFTIRQ_VECTORS];
	size_t count = format_text_value_names(type, names, ARRAY_SIZE(names));
	const char *const *usual = run->class->number_names;

	for (size_t i = 0; usual[i]; i++)
		run->number_names[i] = model_string(model, usual[i], strlen(usual[i]));
	for (size_t i = 0; i < count; i++)
		if (names[i].value < SOFTIRQ_VECTORS)
			run->number_names[names[i].value] =
				model_string(model, names[i].name, strlen(names[i].name));
}

void run_source_bind(struct model *model, const struct event_type *type, struct binding *binding)
{
	struct run_binding *run = binding->detail;
	const struct run_class *class = run->class;
	const char *last_word = strrchr(type->name, '_');

	binding->fields[NUMBER] = event_type_field(type, class->number, FIELD_INTEGER);
	binding->fields[NAME] = text_or_address(type, class->name_field);
	binding->fields[FUNCTION] = text_or_address(type, class->function);
	if (class->number_names)
		name_numbers(model, type, run);
	else if (!class->name_field && !class->function && last_word)
		run->event_stem = model_string(model, type->name, last_word - type->name);
}

static bool has_name(const struct source *source, const char *name, size_t size)
{
	if (source->name == name || !source->name || !name)
		return source->name == name;
	return !strncmp(source->name, name, size) && !source->name[size];
}

int64_t run_source(struct model *model, const struct binding *binding, const struct event *event)
{
	const struct run_binding *run = binding->detail;
	const struct field *field =
		binding->fields[NAME] ? binding->fields[NAME] : binding->fields[FUNCTION];
	int64_t number = field_integer(binding->fields[NUMBER], event);
	const char *name = run->event_stem;
	uint64_t address = 0;
	size_t size = 0;

	if (field && field->kind == FIELD_TEXT) {
		name = field_bytes(field, event, &size);
	} else if (field_is_present(field, event)) {
		address = load_unsigned(event->payload + field->offset, field->size, field->swap);
		name = binding->fields[NAME] ? map_get(&model->trace->kernel_strings, address)
					     : NULL;
		size = name ? strlen(name) : 0;
	} else if (run->class->number_names && (uint64_t)number < SOFTIRQ_VECTORS) {
		name = run->number_names[number];
	}

	struct source **recent =
		&run->state->recent[((uint64_t)number + (address >> 4)) % SOURCE_CACHE_SIZE];
	bool name_lasts = !field;

	/* An irq's exit has no name: it goes to the handler last seen for that number. */
	if (likely(*recent && (*recent)->number == number && (*recent)->address == address &&
		   (name_lasts ? (*recent)->name == name || !name : has_name(*recent, name, size))))
		return (*recent)->id;

	struct source wanted = {
		.class = run->class->name,
		.prefix = run->class->prefix,
		.name = name && !name_lasts ? model_string(model, name, size) : name,
		.number = number,
		.address = address,
	};

	*recent = sources_find(model, &wanted);
	return (*recent)->id;
}

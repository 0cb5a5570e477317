/*
 * A key may have several fields, or text. Its values are compared as the text that SQL would show,
 * so it does not matter if one event has a number where the other has its digits.
 */
#include <stdlib.h>
#include <strings.h>

#include "base/suggest.h"
#include "model/spans/span_binding.h"

static bool is_called(const char *word, const char *name, size_t size)
{
	return !strncasecmp(word, name, size) && !word[size];
}

struct span_value span_value_find(const struct event_type *type, const char *name, size_t size)
{
	static const struct {
		const char *name;
		struct span_value value;
		bool is_of_counters;
	} others[] = {
		{ "ts", { FROM_TIME, NULL }, false },
		{ "cpu", { FROM_CPU, NULL }, false },
		{ "common_cpu", { FROM_CPU, NULL }, false },
		{ "tid", { FROM_TID, NULL }, false },
		{ "common_tid", { FROM_TID, NULL }, false },
		{ "common_task", { FROM_TASK, NULL }, false },
		{ "ip", { FROM_IP, NULL }, true },
		{ "in_user", { FROM_IN_USER, NULL }, true },
		{ "period", { FROM_PERIOD, NULL }, true },
	};

	for (uint32_t i = 0; i < type->field_count; i++)
		if (is_called(type->fields[i].name, name, size))
			return (struct span_value){ FROM_FIELD, &type->fields[i] };
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (is_called(others[i].name, name, size) &&
		    !(others[i].is_of_counters && type->is_tracepoint))
			return others[i].value;
	return (struct span_value){ FROM_NOWHERE, NULL };
}

int span_value_lacking(const struct event_type *type, const char *name, size_t size,
		       struct error *err)
{
	SCOPED(scoped_free) char *typed = allocated(strndup(name, size));
	struct suggestion suggestion = { .typed = typed };

	for (uint32_t i = 0; i < type->field_count; i++)
		if (!type->fields[i].is_common)
			suggestion_offer(&suggestion, type->fields[i].name);
	suggestion_offer(&suggestion, "cpu");
	suggestion_offer(&suggestion, "tid");
	suggestion_explain(&suggestion, "field", err);
	return -1;
}

/* With printf(), writing the numbers would be most of the cost of pairing. */
static void put_number(struct buffer *out, int64_t number)
{
	char digits[sizeof("-9223372036854775807")], *end = digits + sizeof(digits), *at = end;

	if (number == NO_VALUE)
		return;
	for (int64_t rest = llabs(number); rest || at == end; rest /= 10)
		*--at = (char)('0' + rest % 10);
	if (number < 0)
		*--at = '-';
	buffer_put(out, at, (size_t)(end - at));
}

static void put_field(struct model *model, const struct field *field, const struct event *event,
		      struct buffer *out)
{
	const char *bytes;
	size_t size;

	if (field->kind == FIELD_INTEGER) {
		int64_t number = field_integer(field, event);

		bytes = field->is_pointer ? map_get(&model->trace->kernel_strings, (uint64_t)number)
					  : NULL;
		if (bytes)
			buffer_put_text(out, bytes);
		else
			put_number(out, number);
		return;
	}
	bytes = field_bytes(field, event, &size);
	if (bytes && field->kind == FIELD_TEXT)
		buffer_put(out, bytes, size);
	for (size_t i = 0; bytes && field->kind == FIELD_BYTES && i < size; i++)
		buffer_printf(out, "%02x", (uint8_t)bytes[i]);
}

void span_value_put(struct model *model, struct span_value value, struct cpu_state *cpu,
		    const struct event *event, struct buffer *out)
{
	if (value.from == FROM_FIELD)
		put_field(model, value.field, event, out);
	else if (value.from == FROM_TIME)
		put_number(out, event->time);
	else if (value.from == FROM_TASK)
		put_number(out, tasks_of_event(model, cpu, event)->id);
	else if (value.from == FROM_IP)
		put_number(out, event->ip ? (int64_t)event->ip : NO_VALUE);
	else if (value.from == FROM_IN_USER)
		put_number(out, event->in_user);
	else if (value.from == FROM_PERIOD)
		put_number(out, (int64_t)event->period);
	else
		put_number(out, known_or_none(value.from == FROM_CPU ? event->cpu : event->tid));
}

int span_key_bind(struct span_binding *detail, const struct event_type *type, bool is_end,
		  struct error *err)
{
	const char *part = detail->rule->key;

	detail->is_per_task = detail->rule->scope == SCOPE_TASK;
	for (; part && *part && detail->key_count < MOST_KEY_FIELDS; part += *part == '+') {
		const char *after = part + strcspn(part, "+"), *equals = part + strcspn(part, "=+");
		const char *name = is_end && equals < after ? equals + 1 : part;
		size_t size = (size_t)((is_end ? after : equals) - name);
		struct span_value value = span_value_find(type, name, size);

		if (value.from == FROM_NOWHERE)
			return span_value_lacking(type, name, size, err);
		detail->cpu_parts |= (unsigned)(value.from == FROM_CPU) << detail->key_count;
		detail->is_per_task |= value.from == FROM_TID || value.from == FROM_TASK ||
				       is_called("common_pid", name, size);
		detail->key[detail->key_count++] = value;
		part = after;
	}
	return 0;
}

uint64_t span_key_hash(struct model *model, const struct span_binding *detail,
		       struct cpu_state *cpu, const struct event *event)
{
	struct buffer *key = &model->spans.key;

	for (size_t i = 0; i < detail->key_count; i++) {
		span_value_put(model, detail->key[i], cpu, event, key);
		buffer_put(key, "", 1);
	}
	return hash_bytes(key->data, key->size);
}
